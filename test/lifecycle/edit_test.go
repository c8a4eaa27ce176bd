package lifecycle

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

func placeOn(selector string) string {
	return `"runtimePatches":[{"manager":"example.com/queue","trainingRuntimeSpec":{"template":{"spec":{"replicatedJobs":[` +
		`{"name":"node","template":{"spec":{"template":{"spec":{"nodeSelector":` + selector + `}}}}}]}}}}]`
}

func TestAdmissionEditsInPlace(t *testing.T) {
	t.Parallel()
	r := prepare(t, "torch")
	r.submit(jobName, true)
	r.awaitIdle()
	before := r.object(jobSets, jobName).GetUID()

	r.edit(`{` + placeOn(`{"kubernetes.io/os":"linux"}`) + `}`)
	r.resume()
	if got := r.awaitRunning(1)[0].Spec.NodeSelector; !maps.Equal(got, map[string]string{"kubernetes.io/os": "linux"}) {
		t.Errorf("the pod selects %v", got)
	}
	if r.object(jobSets, jobName).GetUID() != before {
		t.Error("the JobSet was replaced")
	}
}

func TestReadmissionKeepsFinishedStepsButNoEarlierPlacement(t *testing.T) {
	t.Parallel()
	const linux = `{"kubernetes.io/os":"linux"}`
	r := prepare(t, "fetch-first")
	awaitTraining := func() map[string]string {
		t.Helper()
		r.await("training", func(s *v1alpha1.TrainJobStatus) bool { return len(s.JobsStatus) == 2 && s.JobsStatus[1].Ready == 1 })
		return shared.RunningPods(t, r.namespace, 1)[0].Spec.NodeSelector
	}
	stop := func() {
		t.Helper()
		r.suspend()
		r.await("idle", func(s *v1alpha1.TrainJobStatus) bool {
			return s.JobsStatus[1].Active == 0 && s.JobsStatus[1].Suspended == 1
		})
	}
	r.submit(jobName, true)
	r.edit(`{"suspend":false,` + placeOn(linux) + `}`)
	shared.RunningPods(t, r.namespace, 1)
	r.endPods(0)
	awaitTraining()
	first := r.object(jobSets, jobName).GetUID()
	wantPlacement := func(want map[string]string) {
		t.Helper()
		if got := awaitTraining(); !maps.Equal(got, want) {
			t.Errorf("the pod selects %v, want %v", got, want)
		}
		if r.object(jobSets, jobName).GetUID() != first {
			t.Fatal("a new placement cost the JobSet, and with it the finished step")
		}
	}

	for _, placement := range []map[string]string{{"kubernetes.io/os": "linux"}, {"kubernetes.io/arch": "amd64"}} {
		stop()
		r.edit(`{"runtimePatches":null}`)
		r.await("observed", func(*v1alpha1.TrainJobStatus) bool { return true })
		selector, err := json.Marshal(placement)
		cluster.Must(t, err)
		r.edit(`{"suspend":false,` + placeOn(string(selector)) + `}`)
		wantPlacement(placement)
	}

	// The controller may first hear of the removal together with the resume.
	stop()
	r.edit(`{"suspend":false,"runtimePatches":null}`)
	wantPlacement(nil)
}

func TestADeletedJobThatAFinalizerHoldsCanBeSuspended(t *testing.T) {
	t.Parallel()
	r := start(t, "torch", 1)
	r.patch(trainJobs, jobName, `{"metadata":{"finalizers":["example.com/archive"]}}`)
	r.delete(trainJobs, jobName, metav1.DeletePropagationBackground)
	r.suspend()
	r.awaitIdle()
	r.patch(trainJobs, jobName, `{"metadata":{"finalizers":null}}`)
	r.awaitGone(jobSets, jobName)
}

func TestAMegabyteScriptSurvivesEveryStep(t *testing.T) {
	t.Parallel()
	const line = "print(\"step\", state['loss'] > 0.5, flush=True)\n"
	r := prepare(t, "mpi")
	_, err := shared.Trainer.TrainerV1alpha1().TrainJobs(r.namespace).Create(t.Context(), &v1alpha1.TrainJob{
		ObjectMeta: metav1.ObjectMeta{Name: jobName},
		Spec: v1alpha1.TrainJobSpec{
			RuntimeRef: v1alpha1.RuntimeRef{Name: r.runtime, Kind: "TrainingRuntime"},
			Trainer:    &v1alpha1.Trainer{Command: []string{"python", "-c", strings.Repeat(line, 1<<20/len(line))}},
			Suspend:    new(true),
		},
	}, metav1.CreateOptions{})
	cluster.Must(t, err)
	r.awaitIdle()
	r.edit(`{"suspend":false,` + placeOn(`{"kubernetes.io/os":"linux"}`) + `}`)
	r.awaitRunning(2)
	r.suspend()
	r.scale(2)
	r.resume()
	r.awaitRunning(3)
	r.endPods(0)
	r.awaitCondition("Complete", "AllJobsCompleted")
}

func TestAnEditBetweenQuickSuspendAndResumeTakesEffect(t *testing.T) {
	t.Parallel()
	r := start(t, "mpi", 2)
	key := r.object(secrets, "job-mpi-ssh-auth").GetResourceVersion()

	r.suspend()
	r.scale(3)
	r.resume()
	r.awaitRunning(4)
	hostfile, err := shared.Kube.CoreV1().ConfigMaps(r.namespace).Get(t.Context(), "job-mpi-hostfile", metav1.GetOptions{})
	cluster.Must(t, err)
	if got := strings.Count(hostfile.Data["hostfile"], "slots="); got != 3 {
		t.Errorf("the hostfile has %d hosts, want 3", got)
	}
	if r.object(secrets, "job-mpi-ssh-auth").GetResourceVersion() != key {
		t.Error("the SSH key was written again")
	}
}

func TestReplacementKeepsVolumeClaims(t *testing.T) {
	t.Parallel()
	r := prepare(t, "claims")
	r.submit(jobName, true)
	r.awaitIdle()
	scratch, checkpoints := r.object(claims, "scratch-job"), r.object(claims, "checkpoints-job")
	awaitMounted := func(nodes int32) {
		t.Helper()
		jobSet := r.object(jobSets, jobName)
		cluster.Eventually(t, func() error {
			job, err := shared.Kube.BatchV1().Jobs(r.namespace).Get(t.Context(), "job-node-0", metav1.GetOptions{})
			if err != nil {
				return err
			}
			var mounted []string
			for _, volume := range job.Spec.Template.Spec.Volumes {
				mounted = append(mounted, volume.PersistentVolumeClaim.ClaimName)
			}
			slices.Sort(mounted)
			if !metav1.IsControlledBy(job, jobSet) || *job.Spec.Parallelism != nodes || !slices.Equal(mounted, []string{"checkpoints-job", "scratch-job"}) {
				return fmt.Errorf("the Job has %d pods that mount %q", *job.Spec.Parallelism, mounted)
			}
			return nil
		})
	}

	for _, nodes := range []int32{2, 3} {
		r.scale(int(nodes))
		r.awaitIdle()
		awaitMounted(nodes)
		for _, before := range []metav1.Object{scratch, checkpoints} {
			if now := r.object(claims, before.GetName()); now.GetUID() != before.GetUID() || now.GetDeletionTimestamp() != nil {
				t.Fatalf("scaling to %d cost claim %s", nodes, before.GetName())
			}
		}
	}

	r.delete(trainJobs, jobName, metav1.DeletePropagationBackground)
	r.submit(jobName, true)
	r.awaitIdle()
	awaitMounted(1)
	if r.object(claims, scratch.GetName()).GetUID() == scratch.GetUID() {
		t.Error("a claim that is not retained outlived its job")
	}
	if r.object(claims, checkpoints.GetName()).GetUID() != checkpoints.GetUID() {
		t.Error("a retained claim was deleted with its job")
	}
}
