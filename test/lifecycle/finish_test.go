package lifecycle

import (
	"testing"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

func TestEventsTellTheStory(t *testing.T) {
	t.Parallel()
	r := start(t, "torch", 1)
	r.suspend()
	r.awaitIdle()
	r.resume()
	r.awaitRunning(1)
	r.endPods(1)
	r.awaitCondition("Failed", "FailedJobs")
	r.awaitEvents("JobSetCreated", "Running", "Suspended", "Resumed", "Running", "Failed")
}

func TestAJobSetThatExpiresAtOnceStillCompletesItsJob(t *testing.T) {
	t.Parallel()
	r := start(t, "jobset-expires", 1)
	r.endPods(0)
	r.awaitCondition("Complete", "AllJobsCompleted")
	r.awaitGone(jobSets, jobName)
	r.settle()
	cluster.Must(t, r.absent(jobSets, jobName))
}

func TestTheRuntimesTimeToLive(t *testing.T) {
	t.Parallel()
	r := start(t, "job-expires", 1)
	r.endPods(0)
	r.awaitGone(trainJobs, jobName)
	r.awaitGone(jobSets, jobName)
}

func TestTheJobsTimeToLiveWins(t *testing.T) {
	t.Parallel()
	r := start(t, "job-expires", 1)
	r.edit(`{"ttlSecondsAfterFinished":3600}`)
	r.endPods(0)
	r.awaitCondition("Complete", "AllJobsCompleted")
	r.settle()
	r.edit(`{"ttlSecondsAfterFinished":2}`)
	r.awaitGone(trainJobs, jobName)
}

func TestMirroringKeepsProgress(t *testing.T) {
	t.Parallel()
	r := start(t, "torch", 1)
	shared.Kubectl(t, "-n", r.namespace, "patch", "trainjob", jobName, "--subresource=status", "--type=merge",
		`--patch={"status":{"trainerStatus":{"progressPercentage":40,"lastUpdatedTime":"2026-01-01T00:00:00Z"}}}`)
	r.endPods(0)
	r.awaitCondition("Complete", "AllJobsCompleted")
	if got := shared.Kubectl(t, "-n", r.namespace, "get", "trainjob", jobName, "-o=jsonpath={.status.trainerStatus.progressPercentage}"); got != "40" {
		t.Errorf("progress is %q, want 40", got)
	}
}
