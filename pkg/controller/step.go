package controller

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// A step is one change to a job's children.
type step string

const (
	stepNone         step = ""
	stepCreate       step = "create"
	stepSuspend      step = "suspend"
	stepUpdate       step = "update"
	stepResume       step = "resume"
	stepMarkRestored step = "mark restored"
	stepStop         step = "stop"
	stepReleaseGang  step = "release gang"
	stepMend         step = "mend"
	stepRelabel      step = "relabel"
	stepNoteDeadline step = "note deadline"
	stepLookUp       step = "look up"
)

// watchLag is how long the watch may take to deliver a JobSet that we know to
// exist, before the host is asked about it directly.
const watchLag = 10 * time.Second

// nextStep is the whole lifecycle. It neither renders nor reads the host, so a
// job that is as it should be costs nothing, also after a restart or an upgrade.
func nextStep(r record, now time.Time) step {
	if r.managedElsewhere() || slices.Contains(r.job.Finalizers, metav1.FinalizerOrphanDependents) && r.job.DeletionTimestamp != nil {
		return stepNone
	}
	due := stepTowardsSpec(r, now)
	// A finalizer can hold a deleted job for days. It starts nothing more, but can still be stopped.
	stops := due == stepStop || due == stepReleaseGang || due == stepSuspend && r.job.Spec.Suspended()
	if r.job.DeletionTimestamp != nil && !stops {
		return stepNone
	}
	return due
}

func stepTowardsSpec(r record, now time.Time) step {
	job, jobSet := r.job, r.liveJobSet()
	if final := job.Status.FinalCondition(); final != nil {
		switch {
		case jobSet != nil && final.Reason == reasonDeadlineExceeded:
			return stepStop
		case r.volcanoGroup.exists:
			return stepReleaseGang
		}
		return stepNone
	}

	switch {
	case verdict(r, now) != nil:
		// The end is recorded before anything is cleared away.
		return stepNone
	case jobSet == nil:
		return stepCreate
	case jobSet.aheadOf(job):
		return stepMarkRestored
	case !jobSet.suspended && !jobSet.outlived(job) && (job.Spec.Suspended() || jobSet.missesAnEdit(job)):
		return stepSuspend
	case jobSet.outdated(job):
		// The status must show the suspension first. Otherwise a crash halfway
		// through a replacement would look like the loss of a running JobSet.
		if jobSet.suspended && !jobSet.hasActiveJobs() && !mayHaveRun(job) {
			return stepUpdate
		}
	case jobSet.suspended && !job.Spec.Suspended() && !awaitsRecord(r):
		return stepResume
	}

	switch {
	case !jobSet.labelled:
		return stepRelabel
	case jobSet.suspended && job.Spec.Suspended() && r.volcanoGroup.exists:
		return stepReleaseGang
	case !jobSet.suspended && r.companionsLost > 0:
		return stepMend
	case jobSet.deadline != ptr.Deref(job.Spec.ActiveDeadlineSeconds, 0):
		return stepNoteDeadline
	case !jobSet.watched && now.Sub(jobSet.seen) >= watchLag:
		return stepLookUp
	}
	return stepNone
}

// missesAnEdit reports whether the job was edited after its JobSet was written.
func (s *jobSetState) missesAnEdit(job *trainer.TrainJob) bool {
	editedAt := ptr.Deref(trainer.NumberIn(job.Annotations, trainer.TemplateGenerationAnnotation), 0)
	// A JobSet from another controller has no annotation. The job's status then
	// stands in, as it does not advance while an edit is waiting.
	return ptr.Deref(s.writtenAt, job.Status.ObservedGeneration) < editedAt
}

// outdated reports whether the JobSet must be compared with a new rendering before it runs.
func (s *jobSetState) outdated(job *trainer.TrainJob) bool {
	return s.missesAnEdit(job) || s.suspended && (s.restoredAt != nil || len(s.leftovers) > 0 && !job.Spec.Suspended())
}

// verdict is the final condition that an unfinished job is due, if any.
func verdict(r record, now time.Time) *metav1.Condition {
	switch {
	case r.jobSet != nil && r.jobSet.outcome != nil:
		return r.jobSet.outcome
	case r.liveJobSet() == nil && r.lostAt != "" && r.lostAt == r.job.ResourceVersion:
		return &jobSetLost
	case pastDeadline(r, now):
		return &deadlineExceeded
	}
	return nil
}
