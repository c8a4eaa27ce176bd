package controller

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
)

// ensurePodGroup does nothing for a nil group. Volcano reserves a queue's
// capacity for every PodGroup, so that one exists only while its job may run.
func (c *Controller) ensurePodGroup(ctx context.Context, job *trainer.TrainJob, want *render.PodGroup, mode ensureMode) error {
	if want == nil {
		return nil
	}
	isVolcano := want.Resource() == render.VolcanoPodGroups
	if isVolcano && job.Spec.Suspended() {
		return nil
	}
	client := c.jobSets.RESTClient()
	if mode != createBlindly {
		found, err := c.requestPodGroup(ctx, job, want, client.Get().Name(want.Name))
		if err == nil {
			var changes []operation
			// Volcano's may have escaped both its release and the edits made meanwhile.
			if (mode == refreshContent || isVolcano) && !equality.Semantic.DeepEqual(want.Spec, found.Spec) {
				changes = append(changes, set("/spec", want.Spec))
			}
			return c.keepCompanion(ctx, job, want.Resource(), want.Kind, found, changes)
		}
		if !apierrors.IsNotFound(err) {
			return fmt.Errorf("reading %s %q: %w", want.Kind, want.Name, err)
		}
	}
	body, err := json.Marshal(want)
	if err != nil {
		return err
	}
	_, err = c.requestPodGroup(ctx, job, want, client.Post().SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body))
	return creationError(err, want.Kind, want.APIVersion, want.Name)
}

// requestPodGroup sends a request to the resource of group. It records the
// answer, because the watch can be a minute late after the CRD's arrival.
func (c *Controller) requestPodGroup(ctx context.Context, job *trainer.TrainJob, group *render.PodGroup, request *rest.Request) (*render.PodGroup, error) {
	resource := group.Resource()
	result := request.AbsPath("/apis", resource.Group, resource.Version).Namespace(job.Namespace).Resource(resource.Resource).Do(ctx)
	if err := result.Error(); err != nil {
		return nil, err
	}
	body, _ := result.Raw()
	answer := &render.PodGroup{}
	if err := json.Unmarshal(body, answer); err != nil {
		return nil, err
	}
	if resource == render.VolcanoPodGroups {
		c.ledger.amend(ownerOf(answer), func(r *record) { r.noteVolcanoGroup(sightingOf(answer, true)) })
	}
	return answer, nil
}

// releaseGang deletes Volcano's PodGroup.
func (c *Controller) releaseGang(ctx context.Context, r record) error {
	if err := c.confirmSpec(ctx, r.job); err != nil {
		return err
	}
	group := r.volcanoGroup
	err := c.metadata.Resource(render.VolcanoPodGroups).Namespace(r.job.Namespace).
		Delete(ctx, r.job.Name, metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &group.uid}})
	// A conflict means that the name has passed to another PodGroup.
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
		return fmt.Errorf("deleting PodGroup %q: %w", r.job.Name, err)
	}
	group.exists = false
	c.ledger.amend(ownerFor(r.job), func(r *record) { r.noteVolcanoGroup(group) })
	return nil
}
