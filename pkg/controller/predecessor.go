package controller

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// remindCollector deals with the children of an earlier job of the same name.
// If that job was replaced while the garbage collector's watch was down, as
// after a restart of ours, the collector sees one update and no deletion, and
// would keep them for ever. Unblocking an owner makes it look that owner up
// again, so what is deleted remains its decision.
func (c *Controller) remindCollector(ctx context.Context, job *trainer.TrainJob) error {
	client := c.jobSets.JobSets(job.Namespace)
	jobSet, err := client.Get(ctx, job.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return err
	}
	ours := trainer.ControllerRef(job)
	for i, owner := range jobSet.OwnerReferences {
		isPredecessor := owner.APIVersion == ours.APIVersion && owner.Kind == ours.Kind && owner.Name == ours.Name && owner.UID != ours.UID
		if !isPredecessor || !ptr.Deref(owner.BlockOwnerDeletion, false) {
			continue
		}
		body, err := jsonPatch(onlyAt(jobSet.ResourceVersion), set(fmt.Sprintf("/metadata/ownerReferences/%d/blockOwnerDeletion", i), false))
		if err == nil {
			_, err = client.Patch(ctx, job.Name, types.JSONPatchType, body, metav1.PatchOptions{})
		}
		return err
	}
	return nil
}
