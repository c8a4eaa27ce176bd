package render

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	corev1 "k8s.io/api/core/v1"
)

func TestHostfiles(t *testing.T) {
	for implementation, want := range map[string]string{
		"OpenMPI": "job-node-0-0.mesh slots=3\njob-launcher-0-0.mesh slots=3\n",
		"MPICH":   "job-node-0-0.mesh:3\njob-launcher-0-0.mesh:3\n",
		"Intel":   "job-node-0-0.mesh:3\njob-launcher-0-0:3\n",
	} {
		t.Run(implementation, func(t *testing.T) {
			s := mpiScenario("runLauncherAsNode: true, numProcPerNode: 3, mpiImplementation: "+implementation, "numNodes: 2, resourcesPerNode: {limits: {nvidia.com/gpu: 8}}")
			s.jobSet = "network: {subdomain: mesh}"
			plan := s.render(t)
			expect(t, plan.ConfigMaps[0].Data["hostfile"], want)
			if implementation != "OpenMPI" {
				expectYAML(t, podIn(plan, "node").DNSConfig, "searches: [mesh.team.svc.cluster.local]")
			}
		})
	}
}

func TestHostfileLimitIsExact(t *testing.T) {
	for _, policy := range []string{"", "runLauncherAsNode: true", "mpiImplementation: MPICH"} {
		job, rt := mpiScenario(policy, "numNodes: 100000").parse(t)
		_, errs := Render(job, rt, Settings{})
		if len(errs) != 1 || errs[0].Field != "spec.trainer.numNodes" {
			t.Fatalf("got %v", errs)
		}
		if _, err := fmt.Sscanf(errs[0].Detail, "must be at most %d", job.Spec.Trainer.NumNodes); err != nil {
			t.Fatal(err)
		}
		plan, errs := Render(job, rt, Settings{})
		if len(errs) > 0 {
			t.Fatal(errs)
		}
		hostfile := plan.ConfigMaps[0].Data["hostfile"]
		line := len(strings.Split(hostfile, "\n")[20000]) + 1
		if spare := corev1.MaxSecretSize - len(hostfile); spare < 0 || spare >= line {
			t.Errorf("the stated maximum leaves %d bytes, with %d to a line", spare, line)
		}
	}
}

func TestLoneLauncherDecidesSuccess(t *testing.T) {
	for written, want := range map[string]string{
		"operator: All": "operator: All",
		"operator: Any": "{operator: Any, targetReplicatedJobs: [launcher]}",
		"operator: All, targetReplicatedJobs: [node]":           "{operator: All, targetReplicatedJobs: [launcher]}",
		"operator: Any, targetReplicatedJobs: [launcher, node]": "{operator: Any, targetReplicatedJobs: [launcher]}",
	} {
		s := mpiScenario("runLauncherAsNode: true", "numNodes: 1")
		s.jobSet = "coordinator: {replicatedJob: node}, successPolicy: {" + written + "}"
		spec := s.render(t).JobSet.Spec
		expectYAML(t, spec.SuccessPolicy, want)
		expect(t, spec.Coordinator.ReplicatedJob, "launcher")
	}
}

func TestSSHKeyIsReadableAndAccepted(t *testing.T) {
	for name, tc := range map[string]struct {
		policy, pod, container string
		mode                   int32
	}{
		"root by its home":           {mode: 0o400},
		"another user by its home":   {policy: "sshAuthMountPath: /home/mpi/.ssh", mode: 0o444},
		"another user":               {pod: "runAsUser: 1000", mode: 0o444},
		"some other user":            {pod: "runAsNonRoot: true", mode: 0o444},
		"through fsGroup":            {pod: "fsGroup: 5", container: "runAsUser: 1000", mode: 0o440},
		"the container's user holds": {policy: "sshAuthMountPath: /home/mpi/.ssh", pod: "runAsUser: 1000", container: "runAsUser: 0", mode: 0o400},
	} {
		t.Run(name, func(t *testing.T) {
			s := mpiScenario(tc.policy, "")
			s.jobs[1].pod, s.jobs[1].container = "securityContext: "+flow(tc.pod), "securityContext: "+flow(tc.container)
			expect(t, *podIn(s.render(t), "launcher").Volumes[0].Secret.Items[0].Mode, tc.mode)
		})
	}
}

func TestSSHKeysAreFreshPairs(t *testing.T) {
	secret := mpiScenario("", "").render(t).Secrets[0]
	first, err := secret.Generate()
	if err != nil {
		t.Fatal(err)
	}
	signer, err := ssh.ParsePrivateKey(first["ssh-privatekey"])
	if err != nil {
		t.Fatal(err)
	}
	expect(t, first["ssh-publickey"], ssh.MarshalAuthorizedKey(signer.PublicKey()))
	if second, _ := secret.Generate(); bytes.Equal(first["ssh-publickey"], second["ssh-publickey"]) || secret.Object.Data != nil {
		t.Error("want a new key each time, and none in the object")
	}
}
