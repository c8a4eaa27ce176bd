package cli

import (
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const (
	runningStatus = `jobsStatus: [{name: node, ready: 1, active: 1}]`
	failedStatus  = `{completionTime: "2026-03-01T09:05:00Z", conditions: [{type: Failed, status: "True", reason: FailedJobs, message: "a job failed"}]}`
	queuedJob     = `{metadata: {labels: {kueue.x-k8s.io/queue-name: research}}, spec: {suspend: true, runtimePatches: [{manager: kueue.x-k8s.io/manager}]}}`
)

func end(pod *corev1.Pod, exitCode int32, reason string, second int) {
	pod.Status.Phase = corev1.PodFailed
	if exitCode == 0 {
		pod.Status.Phase = corev1.PodSucceeded
	}
	pod.Status.ContainerStatuses[0].State = corev1.ContainerState{
		Terminated: &corev1.ContainerStateTerminated{ExitCode: exitCode, Reason: reason, FinishedAt: after(second)},
	}
}

func wait(pod *corev1.Pod, reason, message string) {
	pod.Status.Phase = corev1.PodPending
	pod.Status.ContainerStatuses[0].State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

func (f *fakeAPI) warn(about metav1.Object, reason, message string) {
	f.events = append(f.events, corev1.Event{ObjectMeta: childOf("", about.GetName()+".event"),
		InvolvedObject: corev1.ObjectReference{UID: about.GetUID()}, Reason: reason, Message: message})
}

func (f *fakeAPI) addNodes(n int) []*corev1.Pod {
	return f.addStep("node", trainer.TrainerStep, 1, n)
}

func (f *fakeAPI) addMPI(policy string) {
	f.set(&f.pinned, "spec: {mlPolicy: {mpi: "+policy+"}}")
	f.addStep("launcher", trainer.TrainerStep, 1, 1)
	f.addStep("node", "", 1, 2)
	f.set(&f.job.Status, runningStatus)
}

func TestStatus(t *testing.T) {
	for name, arrange := range map[string]func(*fakeAPI){
		"progress": func(f *fakeAPI) {
			end(f.addStep("dataset-initializer", trainer.DatasetInitializerStep, 1, 1)[0], 0, "Completed", 60)
			f.addNodes(2)
			f.set(&f.job.Status, runningStatus+`
trainerStatus: {progressPercentage: 45, estimatedRemainingSeconds: 840, lastUpdatedTime: "2026-03-01T09:02:00Z", metrics: [{name: loss, value: "0.31"}, {name: step, value: "4500"}]}`)
		},
		"mpi":                  func(f *fakeAPI) { f.addMPI("{}") },
		"mpi-launcher-as-node": func(f *fakeAPI) { f.addMPI("{runLauncherAsNode: true}") },
		"replicas": func(f *fakeAPI) {
			f.addStep("slice", trainer.TrainerStep, 2, 2)
			f.set(&f.job.Status, runningStatus)
		},
		"unschedulable": func(f *fakeAPI) {
			for _, pod := range f.addNodes(1000)[4:] {
				pod.Spec.NodeName, pod.Status = "", corev1.PodStatus{}
				f.set(&pod.Status, `{phase: Pending, conditions: [{type: PodScheduled, status: "False", message: "0/4 nodes are available: 4 Insufficient nvidia.com/gpu. preemption: 0/4 nodes are available."}]}`)
			}
		},
		"one-rank-takes-down-the-rest": func(f *fakeAPI) {
			pods := f.addNodes(1000)
			for _, pod := range pods {
				end(pod, 1, "Error", 290)
			}
			end(pods[731], 137, "OOMKilled", 280)
			f.set(&f.job.Status, failedStatus)
		},
		"foreign-service": func(f *fakeAPI) {
			f.addNodes(2)
			f.set(&f.job.Status, runningStatus)
			f.service = &corev1.Service{ObjectMeta: childOf("", "llama"), Spec: corev1.ServiceSpec{ClusterIP: "192.0.2.1"}}
		},
		"failed-pods-gone": func(f *fakeAPI) {
			f.addNodes(2)
			f.pods = nil
			f.set(&f.job.Status, failedStatus)
		},
		"cannot-start": func(f *fakeAPI) {
			pods := f.addNodes(3)
			wait(pods[0], "ImagePullBackOff", "Back-off pulling image")
			wait(pods[1], "CreateContainerConfigError", `secret "token" not found`)
			wait(pods[2], "ContainerCreating", "")
			f.warn(pods[2], "FailedMount", `configmap "data" not found`)
		},
		"restarts": func(f *fakeAPI) {
			pods := f.addNodes(3)
			f.set(&pods[0].Status.ContainerStatuses[0], `{restartCount: 4, state: {running: null, waiting: {reason: CrashLoopBackOff}},
  lastState: {terminated: {exitCode: 2, finishedAt: "2026-03-01T09:01:00Z", message: "Traceback:\n  train.py\nValueError: no data\n"}}}`)
			f.set(&pods[1].Status.ContainerStatuses[0], `{restartCount: 1, lastState: {terminated: {exitCode: 137, reason: OOMKilled, finishedAt: "2026-03-01T09:02:00Z"}}}`)
			earlier := pods[2].DeepCopy()
			earlier.Name, earlier.UID = "llama-node-0-2-zzzzz", "earlier"
			end(earlier, 1, "Error", 200)
			f.pods = append(f.pods, earlier)
			f.set(&f.job.Status, runningStatus)
		},
		"quota": func(f *fakeAPI) {
			f.addNodes(2)
			f.pods, f.jobs[0].Status.Active = nil, 0
			f.warn(&f.jobs[0], "FailedCreate", `Error creating: pods "llama-node-0-0-abcde" is forbidden: exceeded quota: gpus, requested: requests.nvidia.com/gpu=8`)
		},
		"quota-mended": func(f *fakeAPI) {
			f.addNodes(1)
			f.warn(&f.jobs[0], "FailedCreate", "exceeded quota")
			f.set(&f.job.Status, runningStatus)
		},
		"name-taken": func(f *fakeAPI) {
			f.addNodes(2)
			f.jobSet.OwnerReferences[0].UID = "an-earlier-job"
			f.set(&f.job.Status, `conditions: [{type: Blocked, status: "True", reason: NameConflict, message: "JobSet llama belongs to another job"}]`)
		},
		"queued": func(f *fakeAPI) {
			f.addNodes(2)
			f.pods = nil
			f.set(&f.job, queuedJob)
			f.workload = `status: {conditions: [{type: QuotaReserved, status: "False", message: "insufficient unused quota for nvidia.com/gpu"},
  {type: Evicted, status: "True", reason: Preempted, message: "a job of higher priority came"}]}`
		},
		"forbidden-pods": func(f *fakeAPI) {
			f.addNodes(2)
			f.set(&f.job.Status, runningStatus)
			f.forbidden = []string{"pods", "events"}
		},
		"forbidden-owners": func(f *fakeAPI) {
			f.addMPI("{runLauncherAsNode: true}")
			f.pods[1].CreationTimestamp = after(-5)
			f.forbidden = []string{"jobsets", "jobs", "runtime"}
		},
		"forbidden-workloads": func(f *fakeAPI) {
			f.set(&f.job, queuedJob)
			f.forbidden = []string{"workloads"}
		},
		"control-codes": func(f *fakeAPI) {
			wait(f.addNodes(1)[0], "ErrImagePull", "gone\x1b[2J\nState:     Complete\u009b\u202e")
			f.set(&f.job.Status, `trainerStatus: {lastUpdatedTime: "2026-03-01T09:11:00Z", metrics: [{name: "\e]0;title\a", value: "1\r2"}]}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFakeAPI(t)
			arrange(f)
			expectGolden(t, f.run("status", "llama").String())
			if f.requests > 8 {
				t.Errorf("made %d requests, want one for each kind of object", f.requests)
			}
		})
	}
}

func TestWideStatusListsEveryPod(t *testing.T) {
	f := newFakeAPI(t)
	f.addNodes(50)
	if rows := strings.Count(f.run("status", "tj/llama", "-o", "wide").stdout, "  rank "); rows != 50 {
		t.Errorf("listed %d ranks, want 50", rows)
	}
}

func TestStatusPrintsTheObject(t *testing.T) {
	expect(t, newFakeAPI(t).run("status", "llama", "-o", "jsonpath={.kind} {.metadata.uid}").String(), "TrainJob job")
}

func TestWatchExitCodeIsTheJobs(t *testing.T) {
	f := newFakeAPI(t)
	f.set(&f.job.Status, failedStatus)
	if got := f.run("status", "llama", "-w"); got.code != 1 || got.stderr != "error: trainjob \"llama\" failed\n" {
		t.Errorf("watching a failed job gave %v", got)
	}
}

func TestChangeLogPrintsOnlyNews(t *testing.T) {
	var out strings.Builder
	log := changeLog{out: &out}
	for i, lines := range [][]string{
		{"State: Pending", "Duration: 1s", "  rank 0  starting"},
		{"State: Pending", "Duration: 2s", "  rank 0    starting"},
		{"State: Complete", "Duration: 3s", "  rank 0  starting"},
	} {
		if err := log.print(lines, i == 2); err != nil {
			t.Fatal(err)
		}
	}
	expect(t, out.String(), "State: Pending\nDuration: 1s\n  rank 0  starting\nState: Complete\nDuration: 3s\n")
}

func TestScreenRedrawsWhatItDrew(t *testing.T) {
	var out strings.Builder
	s := &screen{out: &out, size: func() (int, int) { return 10, 4 }}
	lines := []string{"0123456789ab", "\a", "c", "d"}
	if err := errors.Join(s.draw(lines, false), s.draw(lines, true)); err != nil {
		t.Fatal(err)
	}
	expect(t, out.String(), "\r\x1b[J\x1b[?7l0123456789\nab\n...\n\x1b[?7h"+"\x1b[3A\r\x1b[J\x1b[?7l0123456789\nab\n\\u0007\nc\nd\n\x1b[?7h")
}
