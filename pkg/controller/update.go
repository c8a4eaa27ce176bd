package controller

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// fingerprintAnnotation, on a JobSet, is a hash of all that was rendered and
// cannot be edited in place. The JobSet itself is no basis for comparison, as
// the host's defaults and webhooks have added to it.
const fingerprintAnnotation = trainer.GroupName + "/template-fingerprint"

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
	// A patch could have put them there.
	delete(jobSet.Annotations, restoredAnnotation)
	delete(jobSet.Annotations, leftoversAnnotation)
	delete(jobSet.Annotations, trainer.DeadlineAnnotation)
	if seconds := job.Spec.ActiveDeadlineSeconds; seconds != nil {
		metav1.SetMetaDataAnnotation(&jobSet.ObjectMeta, trainer.DeadlineAnnotation, strconv.FormatInt(*seconds, 10))
	}
	return nil
}

// takesPlacementOf reports whether want differs only in what JobSet passes on to its Jobs.
func (s *jobSetState) takesPlacementOf(want *jobsetv1alpha2.JobSet) bool {
	return s.fingerprint == want.Annotations[fingerprintAnnotation] &&
		(s.paused || slices.EqualFunc(placementsOf(want), s.placements, placement.equals))
}

// renewableInto reports whether new Jobs would do in place of a new JobSet, and
// keep a finished step. Kueue reserves nothing more for such a step, and cannot
// stop a job that takes it up again.
func (s *jobSetState) renewableInto(want *jobsetv1alpha2.JobSet) bool {
	return s.takesPlacementOf(want) && len(s.leftoversAfter(want)) <= maxLeftovers &&
		slices.ContainsFunc(s.counts, func(count trainer.JobStatus) bool { return count.Succeeded > 0 })
}

// editableInto reports whether an edit in place gives the same pods as a new JobSet would.
func (s *jobSetState) editableInto(want *jobsetv1alpha2.JobSet, job *trainer.TrainJob) bool {
	if !s.takesPlacementOf(want) {
		return false
	}
	// Leftovers do no harm until the job resumes, and a queue that takes its
	// placement away often brings the same back. Waiting keeps finished steps.
	leftovers := len(s.leftoversAfter(want))
	return leftovers == 0 || job.Spec.Suspended() && leftovers <= maxLeftovers
}

// update brings a suspended JobSet that has no active Jobs up to date.
func (c *Controller) update(ctx context.Context, r record) error {
	plan, err := c.plan(ctx, r.job)
	if err != nil {
		return err
	}
	want := plan.JobSet
	leftovers := r.jobSet.leftoversAfter(want)
	switch {
	case r.jobSet.editableInto(want, r.job):
	case !r.jobSet.renewableInto(want):
		return c.removeForReplacement(ctx, r, want)
	case !marksOf(placementsOf(want)).IsSuperset(marksOf(r.jobSet.placements)):
		// The template that new Jobs come from loses the marks first.
		want.Spec.Suspend = new(true)
	default:
		if err := c.removeSuspendedJobs(ctx, r); err != nil {
			return err
		}
		leftovers = nil
	}
	if err := c.ensureCompanions(ctx, r.job, plan, refreshContent); err != nil {
		return err
	}
	return c.sendJobSetPatch(ctx, r.job, types.JSONPatchType, editInPlace(r.jobSet, want, leftovers))
}

// editInPlace also resumes the JobSet if it is to run: in one write, it can
// never run with the old placement.
func editInPlace(jobSet *jobSetState, want *jobsetv1alpha2.JobSet, leftovers []string) []operation {
	patch := []operation{
		onlyAt(jobSet.ResourceVersion),
		set(annotationPath(trainer.JobGenerationAnnotation), want.Annotations[trainer.JobGenerationAnnotation]),
		set("/spec/suspend", want.Spec.Suspend),
	}
	if jobSet.restoredAt != nil {
		patch = append(patch, operation{Op: "remove", Path: annotationPath(restoredAnnotation)})
	}
	if len(leftovers) > 0 {
		patch = append(patch, set(annotationPath(leftoversAnnotation), strings.Join(leftovers, " ")))
	} else if len(jobSet.leftovers) > 0 {
		patch = append(patch, operation{Op: "remove", Path: annotationPath(leftoversAnnotation)})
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
