package controller

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const (
	// statusSettleTime lets changes that come together share one write.
	statusSettleTime = 50 * time.Millisecond
	// firstReportWait is how long a new JobSet gets to count its Jobs, so that
	// the job's first status is not followed at once by a second.
	firstReportWait = 3 * time.Second
	// backlogWait is the most that a suspended one gets, while JobSet's
	// controller is seen to be working its way through others.
	backlogWait = 30 * time.Second
)

// A report is the part of a job's status that the controller writes.
type report struct {
	observedGeneration int64
	conditions         []metav1.Condition
	jobsStatus         []trainer.JobStatus
}

func (c *Controller) syncStatus(ctx context.Context, r record) {
	r.othersCounted = time.Unix(0, c.lastCounted.Load())
	again, err := c.reconcileStatus(ctx, r, time.Now())
	self := task{job: r.name(), loop: statusLoop}
	failures := 0
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return
	case err != nil:
		failures = r.statusFailures + 1
		lane := reporting
		if !errors.Is(err, errStale) {
			lane = retrying
			reconcileErrors.WithLabelValues(reasonStatusRefused).Inc()
			klog.FromContext(ctx).Error(err, "Cannot update or expire job", "job", klog.KObj(r.job))
		}
		c.queue.addAfter(self, lane, backoff(failures))
	case !again.IsZero():
		c.queue.addAfter(self, reporting, time.Until(again))
	}
	c.ledger.amend(ownerFor(r.job), func(r *record) { r.statusFailures = failures })
}

// reconcileStatus returns when it must run again even if nothing changes, or the zero time.
func (c *Controller) reconcileStatus(ctx context.Context, r record, now time.Time) (time.Time, error) {
	job := r.job
	if r.needsNoAttention() || r.patchedFrom == job.ResourceVersion {
		return time.Time{}, nil
	}
	if job.Status.FinalCondition() != nil {
		if want := finalReport(job); !r.managedElsewhere() && want.differsFrom(job) {
			return time.Time{}, c.writeStatus(ctx, job, want)
		}
		return c.expire(ctx, job, now)
	}

	due := nextStep(r, now)
	c.wakeChildren(r, due)
	if due == stepNone && r.failure != nil {
		r.failure = nil
		c.ledger.amend(ownerFor(job), func(r *record) { r.failure = nil })
	}
	if verdict(r, now) == &deadlineExceeded {
		if err := c.confirmUnfinished(ctx, r); err != nil {
			return time.Time{}, err
		}
	}
	if want := reportOn(r, now); want.differsFrom(job) && !worthWaiting(r, due, now) {
		return time.Time{}, c.writeStatus(ctx, job, want)
	}
	return nextAlarm(r, now), nil
}

// confirmUnfinished keeps a lagging watch from turning a success into a missed deadline.
func (c *Controller) confirmUnfinished(ctx context.Context, r record) error {
	found, err := c.lookUpJobSet(ctx, r)
	if _, isTrouble := errors.AsType[*trouble](err); err != nil && !isTrouble {
		return err
	}
	latest, exists := c.ledger.get(r.name())
	if !exists || !found && latest.liveJobSet() != nil || verdict(latest, time.Now()) != &deadlineExceeded {
		return errStale
	}
	return nil
}

func (c *Controller) writeStatus(ctx context.Context, job *trainer.TrainJob, want report) error {
	version, err := c.jobs.patchStatus(ctx, job, want)
	if err == nil && version != job.ResourceVersion {
		c.ledger.amend(ownerFor(job), func(r *record) { r.patchedFrom = job.ResourceVersion })
	}
	return err
}

// worthWaiting reports whether the status is about to change again anyway.
func worthWaiting(r record, due step, now time.Time) bool {
	if due != stepNone {
		return r.failure == nil || r.failure.trouble == nil
	}
	return verdict(r, now) == nil && now.Before(firstReportDue(r))
}

// firstReportDue is the zero time unless a job's first status is being held back.
func firstReportDue(r record) time.Time {
	jobSet := r.liveJobSet()
	if jobSet == nil || awaitsRecord(r) || jobSet.reportsJobs() || r.job.Status.ObservedGeneration > 0 {
		return time.Time{}
	}
	wait := firstReportWait
	if jobSet.suspended && r.othersCounted.After(jobSet.seen) {
		wait = min(wait+r.othersCounted.Sub(jobSet.seen), backlogWait)
	}
	return jobSet.seen.Add(wait)
}

// nextAlarm is the next moment at which time alone changes what is due.
func nextAlarm(r record, now time.Time) time.Time {
	alarms := []time.Time{firstReportDue(r)}
	if deadline, applies := deadlineOf(r); applies {
		alarms = append(alarms, deadline)
	}
	if jobSet := r.liveJobSet(); jobSet != nil && !jobSet.watched {
		alarms = append(alarms, jobSet.seen.Add(watchLag))
	}
	if alarms = slices.DeleteFunc(alarms, func(alarm time.Time) bool { return !alarm.After(now) }); len(alarms) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(alarms, time.Time.Compare)
}

func currentReport(job *trainer.TrainJob) report {
	return report{job.Status.ObservedGeneration, slices.Clone(job.Status.Conditions), slices.Clone(job.Status.JobsStatus)}
}

func (want report) differsFrom(job *trainer.TrainJob) bool {
	return want.observedGeneration != job.Status.ObservedGeneration ||
		!slices.Equal(want.jobsStatus, job.Status.JobsStatus) ||
		!equality.Semantic.DeepEqual(want.conditions, job.Status.Conditions)
}

// reportOn is the status that an unfinished job should have.
func reportOn(r record, now time.Time) report {
	job, jobSet := r.job, r.liveJobSet()
	want := currentReport(job)
	final := verdict(r, now)

	switch {
	case jobSet != nil, final != nil && r.jobSet != nil:
		want.jobsStatus = slices.Clone(r.jobSet.counts)
	case !mayHaveFinishedUnseen(r):
		want.jobsStatus = nil
	}
	if jobSet == nil || !jobSet.missesAnEdit(job) {
		want.observedGeneration = job.Generation
	}
	want.reportSuspension(r, now)
	want.reportTrouble(r, now)

	if final != nil {
		condition := *final
		// The JobSet's own time is the true one after an outage, unless its clock is off.
		if condition.LastTransitionTime.After(now) || condition.LastTransitionTime.Before(&job.CreationTimestamp) {
			condition.LastTransitionTime = metav1.NewTime(now)
		}
		meta.RemoveStatusCondition(&want.conditions, condition.Type)
		want.conditions = append(want.conditions, condition)
		want.finish(job)
	}
	return want
}

func finalReport(job *trainer.TrainJob) report {
	want := currentReport(job)
	want.finish(job)
	return want
}

// finish drops what cannot be true of a finished job. JobSet deletes the Jobs
// that are still active, but the job's status no longer follows it.
func (want *report) finish(job *trainer.TrainJob) {
	want.observedGeneration = job.Generation
	meta.RemoveStatusCondition(&want.conditions, trainer.ConditionBlocked)
	for i := range want.jobsStatus {
		want.jobsStatus[i].Active, want.jobsStatus[i].Ready = 0, 0
	}
}

// reportSuspension says Resumed only once the JobSet is, and nothing of a job
// that was never suspended: any condition stops the Python SDK reporting Running.
func (want *report) reportSuspension(r record, now time.Time) {
	job, jobSet := r.job, r.liveJobSet()
	wasSuspended := meta.IsStatusConditionTrue(want.conditions, trainer.ConditionSuspended)
	suspended := job.Spec.Suspended() || jobSet != nil && jobSet.suspended && (wasSuspended && !awaitsRecord(r) || jobSet.outdated(job))
	if suspended || wasSuspended || r.resumed {
		meta.SetStatusCondition(&want.conditions, trainer.SuspendedCondition(suspended, now))
	}
}

func (want *report) reportTrouble(r record, now time.Time) {
	var t *trouble
	if jobSet := r.liveJobSet(); r.failure != nil {
		t = r.failure.trouble
	} else if jobSet != nil && jobSet.outlived(r.job) && r.job.Spec.Suspended() {
		t = troubleJobSetAhead
	}
	if t == nil {
		meta.RemoveStatusCondition(&want.conditions, trainer.ConditionBlocked)
		return
	}
	meta.SetStatusCondition(&want.conditions, metav1.Condition{
		Type:               trainer.ConditionBlocked,
		Status:             metav1.ConditionTrue,
		Reason:             t.reason,
		Message:            t.message,
		LastTransitionTime: metav1.NewTime(now),
	})
}
