package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
)

// syncChildren takes the step that is due, and backs off if it fails.
func (c *Controller) syncChildren(ctx context.Context, r record) {
	due := nextStep(r, time.Now())
	if due == stepNone {
		return
	}
	err := c.take(ctx, due, r)
	if errors.Is(ctx.Err(), context.Canceled) {
		return
	}

	var failed *failure
	if err != nil {
		failed = r.failure.after(err, due, r.job, time.Now())
		if failed.trouble != nil && failed.trouble.reason == reasonNameConflict {
			if err := c.remindCollector(ctx, r.job); err != nil {
				klog.FromContext(ctx).Error(err, "Could not point the garbage collector at an earlier job's children", "job", klog.KObj(r.job))
			}
		}
		c.backOff(ctx, r, failed, err)
	}
	c.ledger.amend(ownerFor(r.job), func(r *record) { r.failure, r.arrival = failed, time.Time{} })
	c.wake(r.name())
}

func (c *Controller) backOff(ctx context.Context, r record, failed *failure, err error) {
	lane := launching
	if t := troubleOf(err); t != nil {
		lane = retrying
		reconcileErrors.WithLabelValues(t.reason).Inc()
	}
	if failed.trouble != nil && (r.failure == nil || r.failure.trouble == nil) {
		klog.FromContext(ctx).Error(err, "Job is blocked", "job", klog.KObj(r.job), "step", failed.step)
	}
	c.queue.addAfter(task{job: r.name(), loop: childrenLoop}, lane, failed.backoff())
}

func (c *Controller) take(ctx context.Context, due step, r record) error {
	if c.jobSetAPIMissing.Load() {
		return errNoJobSetAPI
	}
	switch due {
	case stepCreate:
		return c.create(ctx, r)
	case stepSuspend:
		return c.suspend(ctx, r)
	case stepUpdate:
		return c.update(ctx, r)
	case stepResume:
		return c.resume(ctx, r)
	case stepMarkRestored:
		return c.markRestored(ctx, r)
	case stepStop:
		return c.deleteJobSet(ctx, r, metav1.Preconditions{UID: &r.jobSet.UID})
	case stepReleaseGang:
		return c.releaseGang(ctx, r)
	case stepMend:
		// The garbage collector may have removed them, because the job is going.
		if err := c.confirmSpec(ctx, r.job); err != nil {
			return err
		}
		return c.mendCompanions(ctx, r)
	case stepRelabel:
		patch := newJobSetPatch(r.jobSet)
		patch.Metadata.Labels = map[string]string{trainer.JobUIDLabel: string(r.job.UID)}
		return c.patchJobSet(ctx, r.job, patch)
	case stepNoteDeadline:
		patch := newJobSetPatch(r.jobSet)
		patch.annotate(trainer.DeadlineAnnotation, ptr.Deref(r.job.Spec.ActiveDeadlineSeconds, 0))
		return c.patchJobSet(ctx, r.job, patch)
	default:
		_, err := c.lookUpJobSet(ctx, r)
		return err
	}
}

// create makes the companions and then the JobSet, so that no pod can start
// without them. For a job that has just arrived it reads nothing first.
func (c *Controller) create(ctx context.Context, r record) error {
	job, mode := r.job, createBlindly
	if r.arrival.IsZero() || r.jobSet != nil {
		mode = refreshContent
		if vacant, err := c.confirmVacancy(ctx, r); !vacant {
			return err
		}
	}

	plan, err := c.plan(ctx, job)
	if err != nil {
		return err
	}
	if err := c.ensureCompanions(ctx, job, plan, mode); err != nil {
		return err
	}
	if err := c.mountKeptClaims(ctx, job, plan.JobSet); err != nil {
		return err
	}
	created, err := c.jobSets.JobSets(job.Namespace).Create(ctx, plan.JobSet, metav1.CreateOptions{})
	if err != nil {
		return creationError(err, kindJobSet, jobsetv1alpha2.GroupVersion.String(), job.Name)
	}
	c.noteJobSet(job, created)

	if r.jobSet == nil {
		r.timeJobSet(time.Now())
	}
	// A sweep that is queued would otherwise cost the host two events a job.
	if !job.Spec.Suspended() {
		c.announce(job, notice{corev1.EventTypeNormal, "JobSetCreated", "Created JobSet " + job.Name})
	}
	return nil
}

// confirmVacancy makes sure that the job has no JobSet and is owed one.
func (c *Controller) confirmVacancy(ctx context.Context, r record) (bool, error) {
	if found, err := c.lookUpJobSet(ctx, r); found || err != nil {
		return false, err
	}
	// The job may have ended, or be the reason that its JobSet was collected.
	stored, err := c.jobs.metadata(ctx, r.job)
	if err != nil {
		return false, err
	}
	if stored.ResourceVersion != r.job.ResourceVersion {
		return false, errStale
	}
	if mayHaveFinishedUnseen(r) {
		c.ledger.amend(ownerFor(r.job), func(now *record) { now.lostAt = r.job.ResourceVersion })
		return false, nil
	}
	return true, nil
}

// suspend needs no rendering and no companions, so that nothing can hold it up.
func (c *Controller) suspend(ctx context.Context, r record) error {
	if err := c.confirmSpec(ctx, r.job); err != nil {
		return err
	}
	patch := newJobSetPatch(r.jobSet)
	patch.setSuspend(true)
	if !r.jobSet.missesAnEdit(r.job) {
		patch.annotate(trainer.JobGenerationAnnotation, r.job.Generation)
	}
	return c.patchJobSet(ctx, r.job, patch)
}

func (c *Controller) resume(ctx context.Context, r record) error {
	// Unless the job is newer than the JobSet, someone suspended the JobSet
	// itself: a user, or another controller that knows better than we do.
	if written := r.jobSet.writtenAt; written == nil || *written == r.job.Generation {
		if err := c.confirmSpec(ctx, r.job); err != nil {
			return err
		}
	}
	if err := c.mendCompanions(ctx, r); err != nil {
		return err
	}
	patch := newJobSetPatch(r.jobSet)
	patch.setSuspend(false)
	patch.annotate(trainer.JobGenerationAnnotation, r.job.Generation)
	return c.patchJobSet(ctx, r.job, patch)
}

// confirmSpec fails unless job has the spec that is stored now.
func (c *Controller) confirmSpec(ctx context.Context, job *trainer.TrainJob) error {
	stored, err := c.jobs.metadata(ctx, job)
	if err == nil && (stored.UID != job.UID || stored.Generation != job.Generation || stored.DeletionTimestamp != nil && job.DeletionTimestamp == nil) {
		return errStale
	}
	return err
}

// plan renders the job, with a JobSet that is ready to be written.
func (c *Controller) plan(ctx context.Context, job *trainer.TrainJob) (plan *render.Plan, err error) {
	runtime, err := c.options.Pinned(ctx, job)
	if err != nil {
		return nil, &trouble{reason: reasonRenderFailed, message: "Cannot read the job's pinned runtime: " + err.Error()}
	}
	// This process also serves the API, and would meet the same job again on every start.
	defer func() {
		if cause := recover(); cause != nil {
			plan, err = nil, unrenderable(fmt.Errorf("%v", cause))
		}
	}()
	plan, errs := render.Render(job, &runtime.Spec, c.options.Render)
	if len(errs) > 0 {
		return nil, unrenderable(errs.ToAggregate())
	}
	// A JobSet that deletes itself is never written running: see awaitsRecord.
	plan.JobSet.Spec.Suspend = new(job.Spec.Suspended() || plan.JobSet.Spec.TTLSecondsAfterFinished != nil)
	return plan, stamp(plan.JobSet, job)
}

// errUnrenderable marks a failure that trying again will not mend.
var errUnrenderable = errors.New("unrenderable")

func unrenderable(cause error) error {
	return errors.Join(errUnrenderable, &trouble{reason: reasonRenderFailed, message: "Cannot render the job: " + cause.Error()})
}
