package recovery

import (
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

func jobSetOf(generation int, suspended bool, nodes int32) *jobsetv1alpha2.JobSet {
	jobSet := &jobsetv1alpha2.JobSet{Spec: jobsetv1alpha2.JobSetSpec{Suspend: &suspended, ReplicatedJobs: make([]jobsetv1alpha2.ReplicatedJob, 1)}}
	jobSet.Annotations = map[string]string{trainer.JobGenerationAnnotation: strconv.Itoa(generation)}
	jobSet.Spec.ReplicatedJobs[0].Template.Spec.Parallelism = &nodes
	return jobSet
}

func withVariable(jobSet *jobsetv1alpha2.JobSet, name string) *jobsetv1alpha2.JobSet {
	container := corev1.Container{Env: []corev1.EnvVar{{Name: name}}}
	jobSet.Spec.ReplicatedJobs[0].Template.Spec.Template.Spec.InitContainers = []corev1.Container{container}
	return jobSet
}

func TestAlign(t *testing.T) {
	now := time.Unix(1_000_000, 0)
	then := metav1.NewTime(now.Add(-48 * time.Hour))
	suspend := func(job *trainer.TrainJob) {
		job.Spec.Suspend = new(true)
		job.Status.Conditions = []metav1.Condition{{Type: trainer.ConditionSuspended, Status: metav1.ConditionTrue}}
	}
	multiKueue := func(job *trainer.TrainJob) {
		job.Spec.ManagedBy, job.Labels = trainer.ManagedByMultiKueue, map[string]string{trainer.QueueLabel: "team"}
	}
	// In the snapshot each job runs at generation 2, unless its case says otherwise.
	for name, c := range map[string]struct {
		edit      func(*trainer.TrainJob)
		host      evidence
		want      outcome
		wantPhase trainer.TrainJobPhase
	}{
		"running throughout":   {host: evidence{jobSet: jobSetOf(2, false, 2)}, want: unchanged, wantPhase: trainer.PhasePending},
		"suspended throughout": {edit: suspend, host: evidence{jobSet: jobSetOf(2, true, 2)}, want: unchanged, wantPhase: trainer.PhaseSuspended},
		"resumed since":        {edit: suspend, host: evidence{jobSet: jobSetOf(3, false, 2)}, want: nowRunning, wantPhase: trainer.PhasePending},
		"suspended since":      {host: evidence{jobSet: jobSetOf(3, true, 2)}, want: nowSuspended, wantPhase: trainer.PhaseSuspended},
		"resized since":        {host: evidence{jobSet: jobSetOf(5, false, 4)}, want: nowRunning, wantPhase: trainer.PhasePending},
		"edit never carried out": {
			edit: func(job *trainer.TrainJob) {
				job.Annotations = map[string]string{trainer.TemplateGenerationAnnotation: "2"}
			},
			host: evidence{jobSet: jobSetOf(1, false, 2)}, want: nowRunning, wantPhase: trainer.PhasePending,
		},
		"admitted since": {
			edit: suspend, host: evidence{jobSet: jobSetOf(4, false, 2), hasWorkload: true, rendered: jobSetOf(0, true, 2)},
			want: nowRunning, wantPhase: trainer.PhasePending,
		},
		"resized and admitted since": {
			edit: suspend, host: evidence{jobSet: jobSetOf(5, false, 4), hasWorkload: true, rendered: jobSetOf(0, true, 2)},
			want: failedReshaped, wantPhase: trainer.PhaseFailed,
		},
		"patched and admitted since": {
			edit: suspend, host: evidence{jobSet: withVariable(jobSetOf(5, false, 2), "NEW"), hasWorkload: true, rendered: withVariable(jobSetOf(0, true, 2), "OLD")},
			want: failedReshaped, wantPhase: trainer.PhaseFailed,
		},
		"deleted since":             {want: failedGone, wantPhase: trainer.PhaseFailed},
		"queued, and deleted since": {edit: suspend, want: failedGone, wantPhase: trainer.PhaseFailed},
		"already complete": {
			edit: func(job *trainer.TrainJob) {
				job.Status.Conditions = []metav1.Condition{{Type: trainer.ConditionComplete, Status: metav1.ConditionTrue}}
			},
			want: unchanged, wantPhase: trainer.PhaseComplete,
		},
		"on another cluster":                    {edit: multiKueue, host: evidence{hasWorkload: true}, want: unchanged, wantPhase: trainer.PhasePending},
		"on another cluster, and deleted since": {edit: multiKueue, want: failedGone, wantPhase: trainer.PhaseFailed},
	} {
		t.Run(name, func(t *testing.T) {
			job := &trainer.TrainJob{ObjectMeta: metav1.ObjectMeta{Generation: 2, CreationTimestamp: then}, Status: trainer.TrainJobStatus{StartTime: &then}}
			if c.edit != nil {
				c.edit(job)
			}
			if got := align(job, c.host, now); got != c.want || trainer.PhaseOf(job) != c.wantPhase {
				t.Fatalf("got %q and phase %s, want %q and %s", got, trainer.PhaseOf(job), c.want, c.wantPhase)
			}
			if c.want != nowRunning {
				return
			}
			if len(job.Status.JobsStatus) == 0 || meta.IsStatusConditionTrue(job.Status.Conditions, trainer.ConditionSuspended) {
				t.Errorf("the status does not show that the job may have run: %+v", job.Status)
			}
			live := generationIn(c.host.jobSet.Annotations, trainer.JobGenerationAnnotation)
			if job.Generation < live || generationIn(job.Annotations, trainer.TemplateGenerationAnnotation) > live {
				t.Errorf("a JobSet at generation %d looks ahead or outdated: %+v", live, job.ObjectMeta)
			}
			if live > 2 && !job.Status.StartTime.Time.Equal(now) {
				t.Errorf("the deadline counts from %s, before the job was last resumed", job.Status.StartTime)
			}
			if again := align(job, c.host, now); again != unchanged {
				t.Errorf("a second restore says %q", again)
			}
		})
	}
}

func TestAlignKeepsTheLatestDeadline(t *testing.T) {
	for noted, want := range map[string]int64{"": 0, "60": 60, "0": 0, "7200": 7200} {
		job := &trainer.TrainJob{ObjectMeta: metav1.ObjectMeta{Generation: 2}, Spec: trainer.TrainJobSpec{ActiveDeadlineSeconds: new(int64(60))}}
		jobSet := jobSetOf(2, false, 2)
		jobSet.Annotations[trainer.DeadlineAnnotation] = noted
		result := align(job, evidence{jobSet: jobSet}, time.Now())
		if got := ptr.Deref(job.Spec.ActiveDeadlineSeconds, 0); got != want || (result == newDeadline) != (want != 60) {
			t.Errorf("a JobSet that notes %q leaves a deadline of %d and says %q, want %d", noted, got, result, want)
		}
	}
}

func TestAlignKeepsADeadlineThatTrainersJobSetCannotNote(t *testing.T) {
	job := &trainer.TrainJob{Spec: trainer.TrainJobSpec{ActiveDeadlineSeconds: new(int64(60))}}
	jobSet := jobSetOf(0, false, 2)
	jobSet.Annotations = nil
	if result := align(job, evidence{jobSet: jobSet}, time.Now()); result != unchanged || job.Spec.ActiveDeadlineSeconds == nil {
		t.Errorf("got %q and a deadline of %v", result, job.Spec.ActiveDeadlineSeconds)
	}
}
