//go:build training

package training

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// fluxView is laid out as the view images are: links into a tree of software.
func fluxView(t *testing.T) image {
	t.Helper()
	opt := t.TempDir()
	mustRun(t, "sh", "-ec", `cd "$0"; install -D "$1" software/flux/bin/flux
		mkdir -p views/._view/hash/bin; ln -s /opt/software/flux/bin/flux views/._view/hash/bin/flux`, opt, testdata(t, "flux"))
	return image{files: map[string]string{"/opt": opt}}
}

func startFlux(t *testing.T, p *pod) *process {
	t.Helper()
	p.start(p.spec.InitContainers[0], fluxView(t)).expectExit(0)
	// A follower need not wait for real between its attempts.
	return p.start(p.spec.Containers[0], image{files: map[string]string{"/stand-ins/sleep": "/bin/echo"}})
}

func TestFluxPassesArgumentsAndExitCode(t *testing.T) {
	job, rt := example(t, "flux")
	arguments := []string{"two  spaces", `it's "quoted"`, "", "*", "$HOME `id` ; exit 0", "two\nlines", `back\slash`, "--été"}
	job.Spec.Trainer.Command = []string{"sh", "-c", `printf '[%s]' "$@"; exit 7`, "sh"}
	job.Spec.Trainer.Args = arguments
	job.Spec.Trainer.NumProcPerNode = new(int32(3))
	pods := createPods(t, job, rt)

	startFlux(t, pods[0]).expectExit(7,
		"<R><encode><--hosts=flux-hello-node-0-[0-1]><--cores=0-2>\n",
		"certificate mode 400",
		"\n<run><-N><2><-n><6><sh><-c>",
		"["+strings.Join(arguments, "][")+"]")

	follower := startFlux(t, pods[1])
	follower.expectExit(0, "\n15\n")
	if output := follower.output(); strings.Count(output, "<broker>") != 2 || strings.Contains(output, "<run>") {
		t.Error("want the follower to join at its second attempt, and to run nothing")
	}
}

func TestFluxWithoutCommandKeepsBroker(t *testing.T) {
	job, rt := example(t, "flux")
	job.Spec.Trainer.Command = nil
	startFlux(t, createPods(t, job, rt)[0]).expectExit(0, "<-Sbroker.rc2_none=1>\n")
}

func TestFluxSettingsStayText(t *testing.T) {
	job, rt := example(t, "flux")
	job.Spec.Trainer.Env = []corev1.EnvVar{{Name: "FLUX_NETWORK_DEVICE", Value: "`ib0`"}, {Name: "FLUX_QUEUE_POLICY", Value: "easy\"\nTOML\nexit 1"}}
	lead := createPods(t, job, rt)[0]
	lead.start(lead.spec.InitContainers[0], fluxView(t)).expectExit(0)

	config, err := os.ReadFile(filepath.Join(lead.volumeDir("flux-install"), "config/etc/flux/config/broker.toml"))
	must(t, err)
	for _, line := range []string{"default_bind = \"tcp://`ib0`:%p\"", `queue-policy = "easy\"\nTOML\nexit 1"`} {
		if !strings.Contains(string(config), line+"\n") {
			t.Errorf("want %s in:\n%s", line, config)
		}
	}
}
