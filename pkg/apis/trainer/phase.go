package trainer

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SuspendedCondition says, as of now, that a job is suspended or has been resumed.
func SuspendedCondition(suspended bool, now time.Time) metav1.Condition {
	condition := metav1.Condition{Type: ConditionSuspended, LastTransitionTime: metav1.NewTime(now)}
	if suspended {
		condition.Status, condition.Reason, condition.Message = metav1.ConditionTrue, "Suspended", "TrainJob is suspended"
	} else {
		condition.Status, condition.Reason, condition.Message = metav1.ConditionFalse, "Resumed", "TrainJob is resumed"
	}
	return condition
}

// FinalCondition returns the true Complete or Failed condition, or nil while
// the job has not finished.
func (s *TrainJobStatus) FinalCondition() *metav1.Condition {
	for i := range s.Conditions {
		c := &s.Conditions[i]
		if c.Status == metav1.ConditionTrue && (c.Type == ConditionComplete || c.Type == ConditionFailed) {
			return c
		}
	}
	return nil
}

// PhaseOf sums up a job from fields that every status writer fills in, so it
// also holds for jobs that run on another cluster.
func PhaseOf(job *TrainJob) TrainJobPhase {
	final := job.Status.FinalCondition()
	switch {
	case final != nil && final.Type == ConditionComplete:
		return PhaseComplete
	case final != nil:
		return PhaseFailed
	case job.Spec.Suspended():
		return PhaseSuspended
	case isUnderWay(job.Status.JobsStatus):
		return PhaseRunning
	}
	return PhasePending
}

// isUnderWay reports whether some step is ready. The moment in which the JobSet
// has yet to act on its steps' results counts too, or every job would fall back
// to Pending just before it ends. A later step that waits for its pods does not.
func isUnderWay(steps []JobStatus) bool {
	allSucceeded := len(steps) > 0
	for _, step := range steps {
		if step.Ready > 0 || step.Failed > 0 && step.Active == 0 {
			return true
		}
		allSucceeded = allSucceeded && step.Succeeded > 0 && step.Active == 0 && step.Suspended == 0
	}
	return allSucceeded
}

// DeriveStatus sets the phase, start time and completion time of job, whatever
// a client put there. old is the stored job, or nil if there is none.
func DeriveStatus(job, old *TrainJob, now time.Time) {
	status := &job.Status
	var before TrainJobStatus
	if old != nil {
		before = old.Status
	}
	status.Phase, status.StartTime, status.CompletionTime = "", nil, nil

	unreported := before.Phase == "" && len(status.Conditions) == 0 && len(status.JobsStatus) == 0 && status.TrainerStatus == nil
	if job.Spec.ManagedBy == ManagedByMultiKueue && unreported {
		return
	}
	status.Phase = PhaseOf(job)
	if before.CompletionTime != nil && status.FinalCondition() != nil {
		status.StartTime, status.CompletionTime = before.StartTime, before.CompletionTime
		return
	}

	// Storage keeps whole seconds.
	now = now.Truncate(time.Second)
	switch {
	case job.Spec.Suspended():
	case old != nil && old.Spec.Suspended():
		status.StartTime = &metav1.Time{Time: now}
	case before.StartTime != nil:
		status.StartTime = before.StartTime
	default:
		status.StartTime = &metav1.Time{Time: unrecordedStart(job, now)}
	}

	if final := status.FinalCondition(); final != nil {
		// The condition may bear the time of another machine's clock.
		earliest := job.CreationTimestamp.Time
		if status.StartTime != nil {
			earliest = status.StartTime.Time
		}
		status.CompletionTime = &metav1.Time{Time: clamp(final.LastTransitionTime.Time, earliest, now)}
	}
}

// unrecordedStart dates a job that is new, imported, or reported on by
// MultiKueue for the first time.
func unrecordedStart(job *TrainJob, now time.Time) time.Time {
	if c := meta.FindStatusCondition(job.Status.Conditions, ConditionSuspended); c != nil && c.Status == metav1.ConditionFalse {
		return clamp(c.LastTransitionTime.Time, job.CreationTimestamp.Time, now)
	}
	if job.Spec.ManagedBy == ManagedByMultiKueue && job.Generation > 1 && job.Status.FinalCondition() == nil {
		// It has waited in a queue since its creation.
		return now
	}
	return job.CreationTimestamp.Time
}

func clamp(t, earliest, latest time.Time) time.Time {
	if t.After(latest) {
		t = latest
	}
	if t.Before(earliest) {
		return earliest
	}
	return t
}
