package controller

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// expire deletes a finished job whose time to live is up. Otherwise it returns
// when that will be, or the zero time for never.
func (c *Controller) expire(ctx context.Context, job *trainer.TrainJob, now time.Time) (time.Time, error) {
	if job.DeletionTimestamp != nil || job.Status.CompletionTime == nil {
		return time.Time{}, nil
	}
	seconds, err := c.timeToLive(ctx, job)
	if seconds == nil {
		return time.Time{}, err
	}
	if expiry := job.Status.CompletionTime.Add(time.Duration(*seconds) * time.Second); now.Before(expiry) {
		return expiry, nil
	}
	return time.Time{}, c.jobs.delete(ctx, job)
}

func (c *Controller) timeToLive(ctx context.Context, job *trainer.TrainJob) (*int32, error) {
	if job.Spec.TTLSecondsAfterFinished != nil {
		return job.Spec.TTLSecondsAfterFinished, nil
	}
	runtime, err := c.options.Pinned(ctx, job)
	switch {
	case apierrors.IsNotFound(err):
		// A job that was carried over may have outlived its runtime.
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("reading the pinned runtime: %w", err)
	}
	return runtime.Spec.TTLSecondsAfterFinished, nil
}
