package controller

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const kindClaim = "PersistentVolumeClaim"

// claimFor returns the claim that JobSet makes from a template, or nil if there is none.
func (c *Controller) claimFor(ctx context.Context, job *trainer.TrainJob, template string) (*corev1.PersistentVolumeClaim, error) {
	name := template + "-" + job.Name
	claim, err := c.host.CoreV1().PersistentVolumeClaims(job.Namespace).Get(ctx, name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("reading %s %q: %w", kindClaim, name, err)
	}
	return claim, nil
}

// takeOverClaims makes the job the owner of the claims that would be deleted with its JobSet.
func (c *Controller) takeOverClaims(ctx context.Context, job *trainer.TrainJob, jobSet *jobSetState, rendered *jobsetv1alpha2.JobSet) error {
	for _, policy := range rendered.Spec.VolumeClaimPolicies {
		for i := range policy.Templates {
			claim, err := c.claimFor(ctx, job, policy.Templates[i].Name)
			if err != nil {
				return err
			}
			if claim == nil || !handOver(claim, policy, jobSet, job) {
				continue
			}
			body, err := jsonPatch(onlyAt(claim.ResourceVersion),
				set("/metadata/labels", claim.Labels), set("/metadata/ownerReferences", claim.OwnerReferences))
			if err != nil {
				return err
			}
			_, err = c.host.CoreV1().PersistentVolumeClaims(job.Namespace).Patch(ctx, claim.Name, types.JSONPatchType, body, metav1.PatchOptions{})
			if err != nil {
				return changeError(err, "keeping", kindClaim, claim.Name)
			}
		}
	}
	return nil
}

// handOver marks one of the JobSet's claims as the job's, and reports whether
// that changed it. A retained claim gets no owner, as it must outlive the job.
func handOver(claim *corev1.PersistentVolumeClaim, policy jobsetv1alpha2.VolumeClaimPolicy, jobSet *jobSetState, job *trainer.TrainJob) bool {
	owned := slices.IndexFunc(claim.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.UID == jobSet.UID })
	switch {
	case owned >= 0:
		claim.OwnerReferences[owned] = trainer.ControllerRef(job)
	case !wasRetained(claim, policy, job) || claim.Labels[trainer.JobUIDLabel] == string(job.UID):
		return false
	}
	metav1.SetMetaDataLabel(&claim.ObjectMeta, trainer.JobUIDLabel, string(job.UID))
	return true
}

// wasRetained reports whether a JobSet of the job's name made the claim to outlast it.
func wasRetained(claim *corev1.PersistentVolumeClaim, policy jobsetv1alpha2.VolumeClaimPolicy, job *trainer.TrainJob) bool {
	return policy.RetentionPolicy != nil && ptr.Deref(policy.RetentionPolicy.WhenDeleted, "") == jobsetv1alpha2.RetentionPolicyRetain &&
		claim.Labels[jobsetv1alpha2.JobSetNameKey] == job.Name && metav1.GetControllerOfNoCopy(claim) == nil
}

// mountKeptClaims swaps each claim template whose claim exists for a plain
// volume. JobSet refuses such a template: it wants the claim's spec to equal the
// template's, which the host's defaults and binding have long since undone.
func (c *Controller) mountKeptClaims(ctx context.Context, job *trainer.TrainJob, jobSet *jobsetv1alpha2.JobSet) error {
	var remaining []jobsetv1alpha2.VolumeClaimPolicy
	for _, policy := range jobSet.Spec.VolumeClaimPolicies {
		templates := policy.Templates
		policy.Templates = nil
		for i := range templates {
			claim, err := c.claimFor(ctx, job, templates[i].Name)
			switch {
			case err != nil:
				return err
			case claim == nil:
				policy.Templates = append(policy.Templates, templates[i])
			case claim.DeletionTimestamp != nil:
				return stillTerminating(kindClaim, claim.Name)
			case !mayMount(claim, &templates[i], policy, job):
				return nameConflict(kindClaim, claim.Name)
			default:
				mountClaim(jobSet, templates[i].Name, claim.Name)
			}
		}
		if len(policy.Templates) > 0 {
			remaining = append(remaining, policy)
		}
	}
	jobSet.Spec.VolumeClaimPolicies = remaining
	return nil
}

// mayMount allows the job's own claims and, where the runtime retains claims so
// that they are used again, one that an earlier JobSet made from the same template.
func mayMount(claim, template *corev1.PersistentVolumeClaim, policy jobsetv1alpha2.VolumeClaimPolicy, job *trainer.TrainJob) bool {
	if metav1.IsControlledBy(claim, job) {
		return true
	}
	return wasRetained(claim, policy, job) &&
		(claim.Labels[trainer.JobUIDLabel] == string(job.UID) || equality.Semantic.DeepDerivative(template.Spec, claim.Spec))
}

// mountClaim gives the volume to every pod that mounts it.
func mountClaim(jobSet *jobsetv1alpha2.JobSet, volume, claim string) {
	mounts := func(container corev1.Container) bool {
		return slices.ContainsFunc(container.VolumeMounts, func(mount corev1.VolumeMount) bool { return mount.Name == volume })
	}
	for i := range jobSet.Spec.ReplicatedJobs {
		pod := &jobSet.Spec.ReplicatedJobs[i].Template.Spec.Template.Spec
		if slices.ContainsFunc(pod.Containers, mounts) || slices.ContainsFunc(pod.InitContainers, mounts) {
			pod.Volumes = append(pod.Volumes, corev1.Volume{
				Name:         volume,
				VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}},
			})
		}
	}
}
