package recovery

import (
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
)

// reasonNotRestored fails a restored job that can neither go on nor safely start again.
const reasonNotRestored = "NotRestored"

// outcome is what a restore did to a job, in words for its report.
type outcome string

const (
	unchanged      outcome = ""
	nowRunning     outcome = "runs on; its JobSet was resumed or changed after the snapshot, so the job's spec may be behind"
	nowSuspended   outcome = "is suspended, as its JobSet is"
	newDeadline    outcome = "has the deadline, or lack of one, that it was given after the snapshot"
	failedGone     outcome = "is marked Failed: it ended or was deleted after the snapshot"
	failedReshaped outcome = "is marked Failed: it was resized or patched after the snapshot, and its JobSet runs on without it"
)

// evidence is what the host holds of one job.
type evidence struct {
	jobSet      *jobsetv1alpha2.JobSet
	hasWorkload bool
	// rendered is what the job's spec would make, for a queued job only.
	rendered *jobsetv1alpha2.JobSet
}

// align edits a job from a snapshot so that neither the controller nor Kueue
// undoes what has happened in the host since.
func align(job *trainer.TrainJob, host evidence, now time.Time) outcome {
	if job.Status.FinalCondition() != nil {
		return unchanged
	}
	if job.Spec.ManagedBy == trainer.ManagedByMultiKueue {
		// It runs elsewhere, and its Workload is all that we see of it.
		if job.Labels[trainer.QueueLabel] == "" || host.hasWorkload {
			return unchanged
		}
		return fail(job, failedGone, now)
	}
	if host.jobSet == nil {
		// Suspending it would not hold: Kueue would admit it again.
		return fail(job, failedGone, now)
	}

	jobSetGeneration := generationIn(host.jobSet.Annotations, trainer.JobGenerationAnnotation)
	ahead := jobSetGeneration > job.Generation
	suspended := ptr.Deref(host.jobSet.Spec.Suspend, false)
	outdated := jobSetGeneration < generationIn(job.Annotations, trainer.TemplateGenerationAnnotation)
	deadlineChanged := takeDeadline(job, host.jobSet)
	if !suspended {
		noteRunning(job, host.jobSet, now)
	}
	if !ahead && suspended == job.Spec.Suspended() && (suspended || !outdated) {
		if deadlineChanged {
			job.Generation++
			return newDeadline
		}
		return unchanged
	}
	if !suspended && host.rendered != nil && !samePods(host.rendered, host.jobSet) {
		// Kueue stops a job whose counts and containers are not its Workload's.
		return fail(job, failedReshaped, now)
	}

	old := job.DeepCopy()
	if ahead {
		// The deadline counts from a resume that the snapshot did not see.
		old.Status.StartTime = new(metav1.NewTime(now))
	}
	job.Spec.Suspend = &suspended
	job.Generation = max(job.Generation, jobSetGeneration) + 1
	trainer.DeriveStatus(job, old, now)
	if suspended {
		// Nothing runs, so the JobSet can be brought back to what the job says.
		metav1.SetMetaDataAnnotation(&job.ObjectMeta, trainer.TemplateGenerationAnnotation, strconv.FormatInt(job.Generation, 10))
		return nowSuspended
	}
	delete(job.Annotations, trainer.TemplateGenerationAnnotation)
	return nowRunning
}

// noteRunning has the status show a JobSet that is free to run. Should that
// finish and expire before the server starts, it is then not made again.
func noteRunning(job *trainer.TrainJob, jobSet *jobsetv1alpha2.JobSet, now time.Time) {
	if meta.IsStatusConditionTrue(job.Status.Conditions, trainer.ConditionSuspended) {
		meta.SetStatusCondition(&job.Status.Conditions, trainer.SuspendedCondition(false, now))
		job.Status.Phase = trainer.PhaseOf(job)
	}
	if len(job.Status.JobsStatus) == 0 {
		for i := range jobSet.Spec.ReplicatedJobs {
			job.Status.JobsStatus = append(job.Status.JobsStatus, trainer.JobStatus{Name: jobSet.Spec.ReplicatedJobs[i].Name})
		}
	}
}

// takeDeadline gives the job the deadline that its JobSet records, and reports whether that is another.
func takeDeadline(job *trainer.TrainJob, jobSet *jobsetv1alpha2.JobSet) bool {
	_, ours := jobSet.Annotations[trainer.JobGenerationAnnotation]
	noted := trainer.NumberIn(jobSet.Annotations, trainer.DeadlineAnnotation)
	seconds := ptr.Deref(noted, 0)
	// Only a JobSet that came from Trainer can be silent about a deadline that its job has.
	if noted == nil && !ours || seconds == ptr.Deref(job.Spec.ActiveDeadlineSeconds, 0) {
		return false
	}
	job.Spec.ActiveDeadlineSeconds = nil
	if seconds > 0 {
		job.Spec.ActiveDeadlineSeconds = &seconds
	}
	return true
}

func fail(job *trainer.TrainJob, why outcome, now time.Time) outcome {
	old := job.DeepCopy()
	meta.SetStatusCondition(&job.Status.Conditions, metav1.Condition{
		Type:               trainer.ConditionFailed,
		Status:             metav1.ConditionTrue,
		Reason:             reasonNotRestored,
		Message:            "This job came back from a snapshot and " + string(why) + `. "kubectl trainjob rerun" runs it again.`,
		LastTransitionTime: metav1.NewTime(now),
	})
	for i := range job.Status.JobsStatus {
		job.Status.JobsStatus[i].Active, job.Status.JobsStatus[i].Ready = 0, 0
	}
	trainer.DeriveStatus(job, old, now)
	return why
}

// disowned reports whether a restore, this one or an earlier, gave the job up.
func disowned(job *trainer.TrainJob) bool {
	final := job.Status.FinalCondition()
	return final != nil && final.Reason == reasonNotRestored
}

// samePods compares what an edit of a job can change and Kueue would notice.
func samePods(a, b *jobsetv1alpha2.JobSet) bool {
	return slices.EqualFunc(a.Spec.ReplicatedJobs, b.Spec.ReplicatedJobs, func(a, b jobsetv1alpha2.ReplicatedJob) bool {
		podA, podB := &a.Template.Spec.Template.Spec, &b.Template.Spec.Template.Spec
		return a.Replicas == b.Replicas &&
			ptr.Deref(a.Template.Spec.Parallelism, 1) == ptr.Deref(b.Template.Spec.Parallelism, 1) &&
			slices.EqualFunc(podA.InitContainers, podB.InitContainers, sameContainer) && slices.EqualFunc(podA.Containers, podB.Containers, sameContainer)
	})
}

func sameContainer(a, b corev1.Container) bool {
	editable := func(c corev1.Container) corev1.Container {
		kept := corev1.Container{Resources: c.Resources, VolumeMounts: c.VolumeMounts, SecurityContext: c.SecurityContext}
		for _, variable := range c.Env {
			// The server's flags decide the progress variables, and the host fills in a valueFrom.
			if !strings.HasPrefix(variable.Name, render.ProgressVariablePrefix) {
				kept.Env = append(kept.Env, corev1.EnvVar{Name: variable.Name, Value: variable.Value})
			}
		}
		return kept
	}
	return equality.Semantic.DeepEqual(editable(a), editable(b))
}

// generationIn reads an annotation whose absence means 0.
func generationIn(annotations map[string]string, key string) int64 {
	return ptr.Deref(trainer.NumberIn(annotations, key), 0)
}
