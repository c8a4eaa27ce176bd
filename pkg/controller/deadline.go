package controller

import (
	"math"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const reasonDeadlineExceeded = "DeadlineExceeded"

var deadlineExceeded = metav1.Condition{
	Type:    trainer.ConditionFailed,
	Status:  metav1.ConditionTrue,
	Reason:  reasonDeadlineExceeded,
	Message: "TrainJob exceeded its active deadline",
}

// deadlineOf reports false for a job whose clock is not running.
func deadlineOf(r record) (time.Time, bool) {
	job := r.job
	seconds := job.Spec.ActiveDeadlineSeconds
	if seconds == nil || job.Spec.Suspended() || job.Status.StartTime == nil {
		return time.Time{}, false
	}
	// More than 292 years overflows a Duration.
	if *seconds > math.MaxInt64/int64(time.Second) {
		return time.Time{}, false
	}
	// A restored start time may predate the job's latest resume.
	if jobSet := r.liveJobSet(); jobSet != nil && jobSet.outlived(job) {
		return time.Time{}, false
	}
	return job.Status.StartTime.Add(time.Duration(*seconds) * time.Second), true
}

func pastDeadline(r record, now time.Time) bool {
	deadline, applies := deadlineOf(r)
	return applies && !now.Before(deadline)
}
