package render

import (
	"regexp"
	"strings"
	"testing"
)

func TestFluxTasks(t *testing.T) {
	const twoGPUs = "resourcesPerNode: {limits: {nvidia.com/gpu: 2}}"
	for trainerFields, want := range map[string]string{
		"numNodes: 3":                   `flux run -N 3 -n 3 "$@"`,
		twoGPUs:                         `flux run -N 1 -n 1 -g 2 "$@"`,
		twoGPUs + ", numProcPerNode: 4": `flux run -N 1 -n 4 -o gpu-affinity=off "$@"`,
	} {
		if script := (scenario{runtime: fluxPolicy, trainer: trainerFields}).render(t).ConfigMaps[0].Data["entrypoint.sh"]; !strings.Contains(script, want) {
			t.Errorf("want %s in:\n%s", want, script)
		}
	}
}

func TestFluxFollowsTheRuntime(t *testing.T) {
	plan := scenario{
		runtime: fluxPolicy,
		trainer: "env: [{name: FLUX_NETWORK_DEVICE, value: ib0}]",
		jobs: []step{{name: "ranks", role: "trainer", container: `securityContext: {runAsUser: 7}, volumeMounts: [{name: own, mountPath: /dev/shm}],
			env: [{name: FLUX_VIEW_IMAGE, value: view}, {name: FLUX_NETWORK_DEVICE, value: eth9}]`}},
	}.render(t)
	pod := podIn(plan, "ranks")
	expect(t, pod.InitContainers[0].Image, "view")
	expectYAML(t, pod.InitContainers[0].SecurityContext, "runAsUser: 7")
	expect(t, pod.Containers[0].VolumeMounts[0].Name, "own")
	for _, want := range []string{`"job-ranks-0-[0]"`, `"tcp://ib0:%p"`} {
		if script := plan.ConfigMaps[0].Data["init.sh"]; !strings.Contains(script, want) {
			t.Errorf("want %s in:\n%s", want, script)
		}
	}
}

func TestCurveCertificates(t *testing.T) {
	// The example in Z85's specification.
	expect(t, z85([]byte{0x86, 0x4F, 0xD2, 0x6F, 0xB5, 0x59, 0xF7, 0x5B}), "HelloWorld")

	secret := scenario{runtime: fluxPolicy}.render(t).Secrets[0]
	first, _ := secret.Generate()
	second, _ := secret.Generate()
	format := regexp.MustCompile(`^metadata\n    name = "job"\ncurve\n    public-key = "\S{40}"\n    secret-key = "\S{40}"\n$`)
	if cert := string(first["curve.cert"]); !format.MatchString(cert) || cert == string(second["curve.cert"]) {
		t.Errorf("want a well-formed certificate with a new key each time, got:\n%s", cert)
	}
}
