package controller

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// fingerprintAnnotation, on a JobSet, is a hash of all that was rendered and
// cannot be edited in place. The JobSet itself is no basis for comparison, as
// the host's defaults and webhooks have added to it.
const fingerprintAnnotation = trainer.GroupName + "/template-fingerprint"

// A placement is what JobSet allows to change in one replicated job's pods.
type placement struct {
	labels       map[string]string
	annotations  map[string]string
	nodeSelector map[string]string
	tolerations  []corev1.Toleration
	gates        []corev1.PodSchedulingGate
}

func placementsOf(jobSet *jobsetv1alpha2.JobSet) []placement {
	placements := make([]placement, len(jobSet.Spec.ReplicatedJobs))
	for i := range placements {
		pod := &jobSet.Spec.ReplicatedJobs[i].Template.Spec.Template
		placements[i] = placement{pod.Labels, pod.Annotations, pod.Spec.NodeSelector, pod.Spec.Tolerations, pod.Spec.SchedulingGates}
	}
	return placements
}

// covers reports whether nothing of old would linger. On resume JobSet merges
// the placement into its Jobs, so it can add and overwrite but never remove.
func (p placement) covers(old placement) bool {
	return hasKeys(p.labels, old.labels) && hasKeys(p.annotations, old.annotations) && hasKeys(p.nodeSelector, old.nodeSelector) &&
		hasItems(p.tolerations, old.tolerations) && hasItems(p.gates, old.gates)
}

func (p placement) equals(other placement) bool {
	return maps.Equal(p.labels, other.labels) && maps.Equal(p.annotations, other.annotations) &&
		maps.Equal(p.nodeSelector, other.nodeSelector) && p.covers(other) && other.covers(p)
}

func hasKeys(all, some map[string]string) bool {
	for key := range some {
		if _, found := all[key]; !found {
			return false
		}
	}
	return true
}

func hasItems[T any](all, some []T) bool {
	for _, wanted := range some {
		if !slices.ContainsFunc(all, func(item T) bool { return equality.Semantic.DeepEqual(item, wanted) }) {
			return false
		}
	}
	return true
}

// stamp notes on a rendered JobSet what it was rendered from.
func stamp(jobSet *jobsetv1alpha2.JobSet, job *trainer.TrainJob) error {
	fixed := jobsetv1alpha2.JobSet{
		ObjectMeta: metav1.ObjectMeta{Labels: jobSet.Labels, Annotations: jobSet.Annotations},
		Spec:       jobSet.Spec,
	}
	fixed.Spec.Suspend = nil
	fixed.Spec.ReplicatedJobs = slices.Clone(fixed.Spec.ReplicatedJobs)
	for i := range fixed.Spec.ReplicatedJobs {
		pod := &fixed.Spec.ReplicatedJobs[i].Template.Spec.Template
		pod.Labels, pod.Annotations = nil, nil
		pod.Spec.NodeSelector, pod.Spec.Tolerations, pod.Spec.SchedulingGates = nil, nil, nil
	}
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(&fixed); err != nil {
		return err
	}
	metav1.SetMetaDataAnnotation(&jobSet.ObjectMeta, fingerprintAnnotation, hex.EncodeToString(hash.Sum(nil)[:16]))
	metav1.SetMetaDataAnnotation(&jobSet.ObjectMeta, trainer.JobGenerationAnnotation, strconv.FormatInt(job.Generation, 10))
	// A patch could have put it there.
	delete(jobSet.Annotations, restoredAnnotation)
	return nil
}

// editableInto reports whether an edit in place gives the same pods as a new JobSet would.
func (s *jobSetState) editableInto(want *jobsetv1alpha2.JobSet) bool {
	if s.fingerprint != want.Annotations[fingerprintAnnotation] {
		return false
	}
	if s.paused {
		return slices.EqualFunc(placementsOf(want), s.placements, placement.covers)
	}
	return slices.EqualFunc(placementsOf(want), s.placements, placement.equals)
}

// update brings a suspended JobSet that has no active Jobs up to date.
func (c *Controller) update(ctx context.Context, r record) error {
	plan, err := c.plan(ctx, r.job)
	if err != nil {
		return err
	}
	if !r.jobSet.editableInto(plan.JobSet) {
		return c.removeForReplacement(ctx, r, plan.JobSet)
	}
	if err := c.ensureCompanions(ctx, r.job, plan, refreshContent); err != nil {
		return err
	}
	return c.sendJobSetPatch(ctx, r.job, types.JSONPatchType, editInPlace(r.jobSet, plan.JobSet))
}

// editInPlace also resumes the JobSet if it is to run: in one write, it can
// never run with the old placement.
func editInPlace(jobSet *jobSetState, want *jobsetv1alpha2.JobSet) []operation {
	patch := []operation{
		onlyAt(jobSet.ResourceVersion),
		set(annotationPath(trainer.JobGenerationAnnotation), want.Annotations[trainer.JobGenerationAnnotation]),
		set("/spec/suspend", want.Spec.Suspend),
	}
	if jobSet.restoredAt != nil {
		patch = append(patch, operation{Op: "remove", Path: annotationPath(restoredAnnotation)})
	}
	for i := range want.Spec.ReplicatedJobs {
		pod := &want.Spec.ReplicatedJobs[i].Template.Spec.Template
		path := fmt.Sprintf("/spec/replicatedJobs/%d/template/spec/template", i)
		patch = append(patch,
			set(path+"/metadata", pod.ObjectMeta),
			set(path+"/spec/nodeSelector", pod.Spec.NodeSelector),
			set(path+"/spec/tolerations", pod.Spec.Tolerations),
			set(path+"/spec/schedulingGates", pod.Spec.SchedulingGates),
		)
	}
	return patch
}

func annotationPath(key string) string {
	return "/metadata/annotations/" + strings.ReplaceAll(key, "/", "~1")
}

// removeForReplacement deletes the JobSet; the next step creates its successor.
func (c *Controller) removeForReplacement(ctx context.Context, r record, want *jobsetv1alpha2.JobSet) error {
	if err := c.confirmSpec(ctx, r.job); err != nil {
		return err
	}
	if err := c.takeOverClaims(ctx, r.job, r.jobSet, want); err != nil {
		return err
	}
	// With the version fixed, the JobSet cannot have been resumed or have finished meanwhile.
	if err := c.deleteJobSet(ctx, r, metav1.Preconditions{UID: &r.jobSet.UID, ResourceVersion: &r.jobSet.ResourceVersion}); err != nil {
		return err
	}
	c.announce(r.job, notice{corev1.EventTypeNormal, "JobSetReplaced", "Replacing the suspended JobSet, which cannot take the job's changes in place"})
	return nil
}
