package controller

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

var jobSetLost = metav1.Condition{
	Type:   trainer.ConditionFailed,
	Status: metav1.ConditionTrue,
	Reason: "JobSetLost",
	Message: "The job's JobSet was removed while the controller was not watching. " +
		"It may have finished, so it is not run again.",
}

// mayHaveRun reports whether the job's status shows a JobSet that was free to run.
func mayHaveRun(job *trainer.TrainJob) bool {
	return len(job.Status.JobsStatus) > 0 && !meta.IsStatusConditionTrue(job.Status.Conditions, trainer.ConditionSuspended)
}

// mayHaveFinishedUnseen decides what a missing JobSet means. One that was seen
// going unfinished, or was suspended, can be made again. Any other may have
// finished and been removed by its time to live, and must not run twice.
func mayHaveFinishedUnseen(r record) bool {
	if r.jobSet == nil {
		return mayHaveRun(r.job)
	}
	return r.jobSet.removal == unwitnessed && !r.jobSet.suspended
}

// awaitsRecord reports whether a JobSet is held suspended until the job's status
// says that it may run. One that deletes itself could otherwise run, finish and
// go during a crash, and leave no sign that it must not be made again.
func awaitsRecord(r record) bool {
	jobSet := r.liveJobSet()
	return jobSet != nil && jobSet.expires && jobSet.suspended && !jobSet.outdated(r.job) &&
		!r.job.Spec.Suspended() && !mayHaveRun(r.job)
}
