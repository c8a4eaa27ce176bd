package lifecycle

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// Every test's job has this name, in a namespace of its own.
const jobName = "job"

var (
	trainJobs  = v1alpha1.SchemeGroupVersion.WithResource("trainjobs")
	jobSets    = jobsetv1alpha2.GroupVersion.WithResource("jobsets")
	configMaps = corev1.SchemeGroupVersion.WithResource("configmaps")
	secrets    = corev1.SchemeGroupVersion.WithResource("secrets")
	claims     = corev1.SchemeGroupVersion.WithResource("persistentvolumeclaims")
)

// A training is one job, and the means to steer and observe it.
type training struct {
	t         *testing.T
	namespace string
	runtime   string
}

// prepare makes a namespace for a job of one of the runtimes in testdata.
func prepare(t *testing.T, runtime string) *training {
	t.Helper()
	r := &training{t, shared.Namespace(t), runtime}
	runtimes, err := cluster.ReadManifests("testdata/runtimes.yaml")
	cluster.Must(t, err)
	for _, object := range runtimes {
		if object.GetName() == runtime {
			object.SetNamespace(r.namespace)
			cluster.Must(t, shared.ApplyObjects(t.Context(), object))
		}
	}
	return r
}

// start returns once the job's pods run.
func start(t *testing.T, runtime string, pods int) *training {
	t.Helper()
	r := prepare(t, runtime)
	r.submit(jobName, false)
	r.awaitRunning(pods)
	return r
}

func (r *training) submit(name string, suspend bool) {
	r.t.Helper()
	_, err := shared.Trainer.TrainerV1alpha1().TrainJobs(r.namespace).Create(r.t.Context(), &v1alpha1.TrainJob{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: v1alpha1.TrainJobSpec{
			RuntimeRef: v1alpha1.RuntimeRef{Name: r.runtime, Kind: "TrainingRuntime"},
			Trainer:    &v1alpha1.Trainer{NumNodes: new(int32(1))},
			Suspend:    &suspend,
		},
	}, metav1.CreateOptions{})
	cluster.Must(r.t, err)
}

func (r *training) patch(resource schema.GroupVersionResource, name, patch string) {
	r.t.Helper()
	_, err := shared.Dynamic.Resource(resource).Namespace(r.namespace).Patch(r.t.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	cluster.Must(r.t, err)
}

func (r *training) edit(spec string) {
	r.t.Helper()
	r.patch(trainJobs, jobName, `{"spec":`+spec+`}`)
}

func (r *training) suspend() { r.t.Helper(); r.edit(`{"suspend":true}`) }
func (r *training) resume()  { r.t.Helper(); r.edit(`{"suspend":false}`) }

func (r *training) scale(nodes int) {
	r.t.Helper()
	r.edit(fmt.Sprintf(`{"trainer":{"numNodes":%d}}`, nodes))
}

func (r *training) delete(resource schema.GroupVersionResource, name string, policy metav1.DeletionPropagation) {
	r.t.Helper()
	cluster.Must(r.t, shared.Dynamic.Resource(resource).Namespace(r.namespace).Delete(r.t.Context(), name, metav1.DeleteOptions{PropagationPolicy: &policy}))
}

// object waits for something to exist.
func (r *training) object(resource schema.GroupVersionResource, name string) (found metav1.Object) {
	r.t.Helper()
	cluster.Eventually(r.t, func() (err error) {
		found, err = shared.Dynamic.Resource(resource).Namespace(r.namespace).Get(r.t.Context(), name, metav1.GetOptions{})
		return err
	})
	return found
}

func (r *training) absent(resource schema.GroupVersionResource, name string) error {
	_, err := shared.Dynamic.Resource(resource).Namespace(r.namespace).Get(r.t.Context(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return errors.Join(fmt.Errorf("%s %s is not gone", resource.Resource, name), err)
}

func (r *training) awaitGone(resource schema.GroupVersionResource, name string) {
	r.t.Helper()
	cluster.Eventually(r.t, func() error { return r.absent(resource, name) })
}

// await waits until the controller has seen the job's spec and the status is as wanted.
func (r *training) await(what string, holds func(*v1alpha1.TrainJobStatus) bool) (job *v1alpha1.TrainJob) {
	r.t.Helper()
	cluster.Eventually(r.t, func() (err error) {
		job, err = shared.Trainer.TrainerV1alpha1().TrainJobs(r.namespace).Get(r.t.Context(), jobName, metav1.GetOptions{})
		if err == nil && (job.Status.ObservedGeneration != job.Generation || !holds(&job.Status)) {
			return fmt.Errorf("job of generation %d is not %s: %+v", job.Generation, what, job.Status)
		}
		return err
	})
	return job
}

func (r *training) awaitCondition(conditionType, reason string) *metav1.Condition {
	r.t.Helper()
	job := r.await(conditionType+" for "+reason, func(status *v1alpha1.TrainJobStatus) bool {
		condition := meta.FindStatusCondition(status.Conditions, conditionType)
		return condition != nil && condition.Reason == reason
	})
	return meta.FindStatusCondition(job.Status.Conditions, conditionType)
}

func (r *training) awaitIdle() {
	r.t.Helper()
	r.await("suspended and idle", func(status *v1alpha1.TrainJobStatus) bool {
		return len(status.JobsStatus) > 0 && !slices.ContainsFunc(status.JobsStatus, func(s v1alpha1.JobStatus) bool { return s.Active > 0 || s.Suspended == 0 })
	})
}

func (r *training) awaitRunning(pods int) []corev1.Pod {
	r.t.Helper()
	r.await("running untroubled", func(status *v1alpha1.TrainJobStatus) bool {
		return len(status.JobsStatus) > 0 && !slices.ContainsFunc(status.JobsStatus, func(s v1alpha1.JobStatus) bool { return s.Ready == 0 }) &&
			meta.FindStatusCondition(status.Conditions, "Blocked") == nil
	})
	return shared.RunningPods(r.t, r.namespace, pods)
}

// settle returns once the controller has dealt with the job as it is now, by
// way of a change to the spec that asks nothing of the JobSet.
func (r *training) settle() {
	r.t.Helper()
	r.edit(fmt.Sprintf(`{"ttlSecondsAfterFinished":%d}`, 100_000+r.object(trainJobs, jobName).GetGeneration()))
	r.await("observed", func(*v1alpha1.TrainJobStatus) bool { return true })
}

// expectUndisturbed fails if the job's pods have been, or are about to be, stopped.
func (r *training) expectUndisturbed(pods []corev1.Pod) {
	r.t.Helper()
	if generation := r.object(jobSets, jobName).GetGeneration(); generation != 1 {
		r.t.Errorf("the JobSet's spec was changed, to generation %d", generation)
	}
	if now := shared.RunningPods(r.t, r.namespace, len(pods)); !slices.EqualFunc(now, pods, func(a, b corev1.Pod) bool { return a.UID == b.UID }) {
		r.t.Error("the pods were replaced")
	}
}

func (r *training) endPods(exitCode int) {
	r.t.Helper()
	shared.EndPods(r.t, r.namespace, jobsetv1alpha2.JobSetNameKey+"="+jobName, exitCode, "")
}

// awaitEvents waits until the job's events have exactly these reasons, in any order.
func (r *training) awaitEvents(want ...string) {
	r.t.Helper()
	slices.Sort(want)
	cluster.Eventually(r.t, func() error {
		events, err := shared.Kube.CoreV1().Events(r.namespace).List(r.t.Context(), metav1.ListOptions{FieldSelector: "involvedObject.kind=TrainJob"})
		if err != nil {
			return err
		}
		var got []string
		for i := range events.Items {
			if event := &events.Items[i]; !event.FirstTimestamp.IsZero() {
				got = append(got, event.Reason)
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			return fmt.Errorf("got events %q, want %q", got, want)
		}
		return nil
	})
}

// hostRequests lists what the server has asked of the host in the job's namespace.
func (r *training) hostRequests() []string {
	r.t.Helper()
	log, err := os.ReadFile(auditLog)
	cluster.Must(r.t, err)
	var requests []string
	for line := range bytes.Lines(log[:bytes.LastIndexByte(log, '\n')+1]) {
		var event auditv1.Event
		cluster.Must(r.t, json.Unmarshal(line, &event))
		if event.ObjectRef.Namespace == r.namespace {
			requests = append(requests, event.Verb+" "+event.ObjectRef.Resource)
		}
	}
	return requests
}
