package lifecycle

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

func TestOutage(t *testing.T) {
	running := start(t, "torch", 1)
	running.awaitEvents("JobSetCreated", "Running")
	pods, version := running.awaitRunning(1), running.object(trainJobs, jobName).GetResourceVersion()
	finishing, expiring := start(t, "torch", 1), start(t, "jobset-expires", 1)
	queued := prepare(t, "torch")
	queued.submit(jobName, true)
	queued.awaitIdle()

	cluster.Must(t, shared.Stop(cluster.Server))
	finishing.endPods(0)
	expiring.endPods(0)
	expiring.awaitGone(jobSets, jobName)
	queued.delete(jobSets, jobName, "Background")
	cluster.Must(t, shared.Up(t.Context()))

	finishing.awaitCondition("Complete", "AllJobsCompleted")
	expiring.awaitCondition("Failed", "JobSetLost")
	cluster.Must(t, expiring.absent(jobSets, jobName))
	queued.object(jobSets, jobName)

	if now := running.object(trainJobs, jobName).GetResourceVersion(); now != version {
		t.Error("the restart rewrote a running job")
	}
	running.expectUndisturbed(pods)
	if got, want := running.hostRequests(), []string{"create jobsets", "create events", "create events"}; !slices.Equal(got, want) {
		t.Errorf("a Torch job and a restart cost the host %q, want %q", got, want)
	}
}

func TestPodGroupCRDsArriveLater(t *testing.T) {
	volcano, coscheduling := prepare(t, "volcano"), prepare(t, "coscheduling")
	for r, group := range map[*training]string{volcano: render.VolcanoPodGroups.Group, coscheduling: render.CoschedulingPodGroups.Group} {
		r.submit(jobName, false)
		if message := r.awaitCondition("Blocked", "APIMissing").Message; !strings.Contains(message, group) {
			t.Errorf("%q does not name %s", message, group)
		}
		cluster.Must(t, r.absent(jobSets, jobName))
	}

	cluster.Must(t, shared.ApplyFiles(t.Context(), "../conformance/podgroups.yaml"))
	for r, resource := range map[*training]string{volcano: "podgroups.scheduling.volcano.sh", coscheduling: "podgroups.scheduling.x-k8s.io"} {
		r.awaitRunning(1)
		r.suspend()
		r.awaitIdle()
		if r == volcano {
			r.awaitGone(render.VolcanoPodGroups, jobName)
		}
		r.scale(2)
		r.resume()
		r.awaitRunning(2)
		if got := shared.Kubectl(t, "-n", r.namespace, "get", resource, jobName, "-o=jsonpath={.spec.minMember}"); got != "2" {
			t.Errorf("%s has minMember %s after scaling to 2", resource, got)
		}
	}
}

func TestJobSetAPIArrivesLater(t *testing.T) {
	serveJobSets := func(served bool) {
		shared.Kubectl(t, "patch", "crd", "jobsets.jobset.x-k8s.io", "--type=json",
			fmt.Sprintf(`--patch=[{"op":"replace","path":"/spec/versions/0/served","value":%t}]`, served))
	}
	running := start(t, "torch", 1)
	pods, waiting := running.awaitRunning(1), prepare(t, "torch")

	cluster.Must(t, shared.Stop(cluster.JobSet))
	waiting.submit(jobName, false)
	if message := waiting.awaitCondition("Blocked", "ChildRefused").Message; !strings.Contains(message, "webhook") {
		t.Errorf("%q does not blame JobSet's webhook", message)
	}

	cluster.Must(t, shared.Stop(cluster.Server))
	serveJobSets(false)
	server, err := shared.ServerProcess(t.Context(), cluster.Server)
	cluster.Must(t, err)
	cluster.Must(t, shared.Run(server))
	cluster.Must(t, shared.AwaitServer(t.Context(), cluster.Server))

	if message := waiting.awaitCondition("Blocked", "APIMissing").Message; !strings.Contains(message, "Install JobSet") {
		t.Errorf("%q does not say what to do", message)
	}
	running.awaitCondition("Blocked", "APIMissing")

	serveJobSets(true)
	// The garbage collector would take up to a minute to know JobSets again, and later tests need it.
	cluster.Must(t, shared.Stop(cluster.ControllerManager))
	cluster.Must(t, shared.Up(t.Context()))
	waiting.awaitRunning(1)
	running.awaitRunning(1)
	running.expectUndisturbed(pods)
}
