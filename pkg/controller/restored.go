package controller

import (
	"context"

	"k8s.io/utils/ptr"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// restoredAnnotation, on a JobSet, is the generation to which a restored store
// took its job back. Until that rises nobody has asked for what the job's spec
// says, so the spec is no reason to stop the JobSet.
const restoredAnnotation = trainer.GroupName + "/restored-generation"

var troubleJobSetAhead = &trouble{
	reason: "JobSetAhead",
	message: "The job was restored from a backup in which it was suspended, but it has been resumed since and is left running. " +
		"Set spec.suspend to false to keep it, and then to true to suspend it.",
}

// aheadOf reports whether the JobSet was written for a later version of the job
// than this one: either our view of the job is stale, or the store was restored.
func (s *jobSetState) aheadOf(job *trainer.TrainJob) bool {
	return ptr.Deref(s.writtenAt, 0) > job.Generation
}

// outlived reports whether the JobSet runs on from a history that the job has lost.
func (s *jobSetState) outlived(job *trainer.TrainJob) bool {
	return !s.suspended && (s.aheadOf(job) || ptr.Deref(s.restoredAt, -1) == job.Generation)
}

// markRestored brings the JobSet's count of generations back to the job's, so
// that the job's next edit is not mistaken for an old one.
func (c *Controller) markRestored(ctx context.Context, r record) error {
	if err := c.confirmSpec(ctx, r.job); err != nil {
		return err
	}
	patch := newJobSetPatch(r.jobSet)
	patch.annotate(trainer.JobGenerationAnnotation, r.job.Generation)
	patch.annotate(restoredAnnotation, r.job.Generation)
	return c.patchJobSet(ctx, r.job, patch)
}
