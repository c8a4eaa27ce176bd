package controller

import (
	"context"
	"errors"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
)

// An ensureMode says what to do about a companion that may exist already.
type ensureMode int

const (
	// createBlindly does not look first.
	createBlindly ensureMode = iota
	// refreshContent goes with a JobSet that is about to be written.
	refreshContent
	// keepContent goes with a JobSet that stays as it is, and that another
	// release may have rendered to match that content.
	keepContent
)

// ensureCompanions returns nil once all that the job's pods need exists and is the job's own.
func (c *Controller) ensureCompanions(ctx context.Context, job *trainer.TrainJob, plan *render.Plan, mode ensureMode) error {
	for _, secret := range plan.Secrets {
		if err := c.ensureSecret(ctx, job, secret, mode); err != nil {
			return err
		}
	}
	for _, configMap := range plan.ConfigMaps {
		if err := c.ensureConfigMap(ctx, job, configMap, mode); err != nil {
			return err
		}
	}
	return c.ensurePodGroup(ctx, job, plan.PodGroup, mode)
}

// mendCompanions makes again whatever is missing from a JobSet that stays as it is.
func (c *Controller) mendCompanions(ctx context.Context, r record) error {
	plan, err := c.plan(ctx, r.job)
	if err == nil {
		if !r.jobSet.suspended {
			// A new key would lock restarted pods out from those that run.
			plan.Secrets = nil
		}
		err = c.ensureCompanions(ctx, r.job, plan, keepContent)
	}
	// The JobSet is whole, so a job that no longer renders can still run.
	if err != nil && !errors.Is(err, errUnrenderable) {
		return err
	}
	c.ledger.amend(ownerFor(r.job), func(now *record) { now.companionsLost -= r.companionsLost })
	return nil
}

func (c *Controller) ensureConfigMap(ctx context.Context, job *trainer.TrainJob, want *corev1.ConfigMap, mode ensureMode) error {
	client := c.host.CoreV1().ConfigMaps(job.Namespace)
	if mode != createBlindly {
		found, err := client.Get(ctx, want.Name, metav1.GetOptions{})
		if err == nil {
			var changes []operation
			if mode == refreshContent && !maps.Equal(found.Data, want.Data) {
				changes = append(changes, set("/data", want.Data))
			}
			return c.keepCompanion(ctx, job, configMaps, want.Kind, found, changes)
		}
		if !apierrors.IsNotFound(err) {
			return fmt.Errorf("reading %s %q: %w", want.Kind, want.Name, err)
		}
	}
	_, err := client.Create(ctx, want, metav1.CreateOptions{})
	return creationError(err, want.Kind, want.APIVersion, want.Name)
}

// keepCompanion checks that what was found is the job's own, and then changes it if need be.
func (c *Controller) keepCompanion(
	ctx context.Context, job *trainer.TrainJob, resource schema.GroupVersionResource, kind string, found metav1.Object, changes []operation,
) error {
	switch {
	case found.GetDeletionTimestamp() != nil:
		return stillTerminating(kind, found.GetName())
	case !metav1.IsControlledBy(found, job):
		return nameConflict(kind, found.GetName())
	}
	if found.GetLabels()[trainer.JobUIDLabel] != string(job.UID) {
		labels := map[string]string{}
		maps.Copy(labels, found.GetLabels())
		labels[trainer.JobUIDLabel] = string(job.UID)
		changes = append(changes, set("/metadata/labels", labels))
	}
	if len(changes) == 0 {
		return nil
	}
	body, err := jsonPatch(append(changes, onlyAt(found.GetResourceVersion()))...)
	if err != nil {
		return err
	}
	_, err = c.metadata.Resource(resource).Namespace(job.Namespace).Patch(ctx, found.GetName(), types.JSONPatchType, body, metav1.PatchOptions{})
	return changeError(err, "updating", kind, found.GetName())
}

// ensureSecret never changes a Secret, so a key is made once.
func (c *Controller) ensureSecret(ctx context.Context, job *trainer.TrainJob, want render.Secret, mode ensureMode) error {
	secret := want.Object
	if mode != createBlindly {
		if exists, err := c.ownsSecret(ctx, job, secret); exists || err != nil {
			return err
		}
	}
	var err error
	if secret.Data, err = want.Generate(); err != nil {
		return fmt.Errorf("making the keys of %s %q: %w", secret.Kind, secret.Name, err)
	}
	_, err = c.host.CoreV1().Secrets(job.Namespace).Create(ctx, secret, metav1.CreateOptions{})
	return creationError(err, secret.Kind, secret.APIVersion, secret.Name)
}

// ownsSecret has the host compare the owner, by a dry run of a patch that only
// tests. Nothing of someone else's Secret comes back that way, whereas even its
// metadata can hold its data, in kubectl's last-applied annotation.
func (c *Controller) ownsSecret(ctx context.Context, job *trainer.TrainJob, secret *corev1.Secret) (bool, error) {
	body, err := jsonPatch(operation{Op: "test", Path: "/metadata/ownerReferences/0/uid", Value: job.UID})
	if err != nil {
		return false, err
	}
	found, err := c.metadata.Resource(secrets).Namespace(job.Namespace).
		Patch(ctx, secret.Name, types.JSONPatchType, body, metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}})
	switch {
	case apierrors.IsNotFound(err):
		return false, nil
	case apierrors.IsInvalid(err):
		return false, nameConflict(secret.Kind, secret.Name)
	case err != nil:
		return false, fmt.Errorf("checking the owner of %s %q: %w", secret.Kind, secret.Name, err)
	case found.DeletionTimestamp != nil:
		return false, stillTerminating(secret.Kind, secret.Name)
	}
	return true, nil
}
