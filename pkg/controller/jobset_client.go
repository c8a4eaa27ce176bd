package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const kindJobSet = "JobSet"

// A jobSetPatch is a merge patch that applies only to the version it was made for.
type jobSetPatch struct {
	Metadata metav1.ObjectMeta         `json:"metadata"`
	Spec     jobsetv1alpha2.JobSetSpec `json:"spec,omitzero"`
}

func newJobSetPatch(jobSet *jobSetState) *jobSetPatch {
	return &jobSetPatch{Metadata: metav1.ObjectMeta{ResourceVersion: jobSet.ResourceVersion}}
}

func (p *jobSetPatch) annotate(key string, number int64) {
	metav1.SetMetaDataAnnotation(&p.Metadata, key, strconv.FormatInt(number, 10))
}

func (p *jobSetPatch) setSuspend(suspend bool) {
	p.Spec.Suspend = &suspend
}

// An operation is one entry of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

func jsonPatch(operations ...operation) ([]byte, error) {
	return json.Marshal(operations)
}

func set(path string, value any) operation {
	return operation{Op: "add", Path: path, Value: value}
}

// onlyAt makes a JSON patch fail with a conflict on any other version.
func onlyAt(resourceVersion string) operation {
	return set("/metadata/resourceVersion", resourceVersion)
}

func (c *Controller) patchJobSet(ctx context.Context, job *trainer.TrainJob, patch *jobSetPatch) error {
	return c.sendJobSetPatch(ctx, job, types.MergePatchType, patch)
}

func (c *Controller) sendJobSetPatch(ctx context.Context, job *trainer.TrainJob, patchType types.PatchType, patch any) error {
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	patched, err := c.jobSets.JobSets(job.Namespace).Patch(ctx, job.Name, patchType, body, metav1.PatchOptions{})
	if err != nil {
		return c.jobSetChangeError(ctx, job, "updating", err)
	}
	c.noteJobSet(job, patched)
	return nil
}

// deleteJobSet leaves the Jobs to the garbage collector. Waiting for them would
// let one pod on an unreachable node keep the job from ever resuming.
func (c *Controller) deleteJobSet(ctx context.Context, r record, only metav1.Preconditions) error {
	options := metav1.DeleteOptions{Preconditions: &only, PropagationPolicy: new(metav1.DeletePropagationBackground)}
	if err := c.jobSets.JobSets(r.job.Namespace).Delete(ctx, r.job.Name, options); err != nil {
		return c.jobSetChangeError(ctx, r.job, "deleting", err)
	}
	c.ledger.amend(ownerFor(r.job), func(now *record) {
		if now.jobSet.UID == r.jobSet.UID {
			now.jobSet = now.jobSet.removed(witnessed)
		}
	})
	return nil
}

func (c *Controller) jobSetChangeError(ctx context.Context, job *trainer.TrainJob, action string, err error) error {
	// Only the watch would bring a newer version, and it may not have this JobSet.
	if r, exists := c.ledger.get(ownerFor(job).name); exists && r.job.UID == job.UID && r.jobSet != nil && !r.jobSet.watched {
		_, _ = c.lookUpJobSet(ctx, r)
	}
	return changeError(err, action, kindJobSet, job.Name)
}

// lookUpJobSet asks the host for the JobSet of the job's name, and reports
// whether the job has one. Anything else of that name is an error.
func (c *Controller) lookUpJobSet(ctx context.Context, r record) (bool, error) {
	job := r.job
	jobSet, err := c.jobSets.JobSets(job.Namespace).Get(ctx, job.Name, metav1.GetOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return false, fmt.Errorf("reading JobSet %q: %w", job.Name, err)
	}
	isOurs := err == nil && metav1.IsControlledBy(jobSet, job)

	c.ledger.amend(ownerFor(job), func(now *record) {
		switch known := now.jobSet; {
		case isOurs && known != nil && known.ResourceVersion == jobSet.ResourceVersion && (known.removal != notRemoved || !known.watched):
			// No newer, but it does exist: the watch takes the loss of the label for a removal.
			now.jobSet = summarize(jobSet, time.Now())
		case isOurs:
			now.noteJobSet(summarize(jobSet, time.Now()))
		case known != nil && known == r.jobSet && !known.watched:
			now.jobSet = known.removed(unwitnessed)
		}
	})

	switch {
	case err != nil:
		return false, nil
	case jobSet.DeletionTimestamp != nil:
		return false, stillTerminating(kindJobSet, job.Name)
	case !isOurs:
		return false, nameConflict(kindJobSet, job.Name)
	}
	return true, nil
}

// noteJobSet records the host's answer to a write, ahead of the watch.
func (c *Controller) noteJobSet(job *trainer.TrainJob, jobSet *jobsetv1alpha2.JobSet) {
	news := summarize(jobSet, time.Now())
	c.ledger.amend(ownerFor(job), func(r *record) { r.noteJobSet(news) })
}
