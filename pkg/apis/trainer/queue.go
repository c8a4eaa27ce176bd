package trainer

import "slices"

// Kueue's marks on a job.
const (
	// QueueLabel names the job's LocalQueue.
	QueueLabel = "kueue.x-k8s.io/queue-name"
	// KueuePatchManager owns a patch that Kueue adds to every job, queued or
	// not, and fills in for as long as it has admitted the job.
	KueuePatchManager = "kueue.x-k8s.io/manager"
)

// PlacedByKueue reports whether the job carries the placement of an admission.
func (j *TrainJob) PlacedByKueue() bool {
	return slices.ContainsFunc(j.Spec.Patches, func(p Patch) bool { return p.Manager == KueuePatchManager && len(p.Jobs) > 0 })
}

// Queued reports whether the job is known to be Kueue's. One that Kueue takes
// without a label shows it only when it is admitted.
func (j *TrainJob) Queued() bool {
	return j.Labels[QueueLabel] != "" || j.PlacedByKueue()
}
