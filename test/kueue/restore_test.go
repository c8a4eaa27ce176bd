package kueue

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// This test stops the server, so it is not parallel and ends before the others begin.
func TestRestoreLeavesAdmittedJobsRunning(t *testing.T) {
	cluster.Must(t, startKueue())
	tm := team{t, shared, shared.Namespace(t)}
	server := func(args ...string) {
		path, err := cluster.Tool(t.Context(), cluster.Server)
		cluster.Must(t, err)
		if output, err := exec.CommandContext(t.Context(), path, append(args, "--data-dir="+shared.StoreDir())...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", args, err, output)
		}
	}
	submit := func(name string) { tm.apply(jobManifest(name, "plain", inQueue, "suspend: true")) }

	tm.setQuota(0, 0)
	tm.apply(runtimeManifest("plain", "{numNodes: 1}"))
	for _, name := range []string{"admitted", "resized", "deleted"} {
		submit(name)
	}
	snapshot := filepath.Join(t.TempDir(), "snapshot.tar.gz")
	server("backup", snapshot)

	tm.kubectl("delete", "trainjob", "deleted")
	tm.kubectl("scale", "trainjob", "resized", "--replicas=2")
	submit("newer")
	tm.setQuota(10, 0)
	for _, name := range []string{"admitted", "resized", "newer"} {
		tm.awaitPhase(name, v1alpha1.PhaseRunning)
	}
	before := shared.RunningPods(t, tm.namespace, 4)

	cluster.Must(t, shared.Stop(cluster.Server))
	server("restore", snapshot, "--kubeconfig="+shared.Kubeconfig)
	cluster.Must(t, shared.Up(t.Context()))

	// Once Kueue has admitted a job made after the restore, it has seen the restored ones.
	submit("after")
	tm.awaitPhase("after", v1alpha1.PhaseRunning)
	tm.awaitPhase("admitted", v1alpha1.PhaseRunning)
	tm.awaitPhase("resized", v1alpha1.PhaseFailed)
	tm.awaitPhase("deleted", v1alpha1.PhaseFailed)
	for _, pod := range shared.RunningPods(t, tm.namespace, 5) {
		if pod.Labels["jobset.sigs.k8s.io/jobset-name"] != "after" && !slices.ContainsFunc(before, func(old corev1.Pod) bool { return old.UID == pod.UID }) {
			t.Errorf("pod %s is new", pod.Name)
		}
	}
}
