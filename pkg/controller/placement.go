package controller

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const (
	// leftoversAnnotation, on a suspended JobSet, lists the marks that it has
	// lost and its Jobs may still bear.
	leftoversAnnotation = trainer.GroupName + "/placement-leftovers"
	// maxLeftovers keeps that annotation within the room that admission leaves.
	maxLeftovers = 100
)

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

func (p placement) equals(other placement) bool {
	return maps.Equal(p.labels, other.labels) && maps.Equal(p.annotations, other.annotations) && maps.Equal(p.nodeSelector, other.nodeSelector) &&
		equality.Semantic.DeepEqual(p.tolerations, other.tolerations) && equality.Semantic.DeepEqual(p.gates, other.gates)
}

// marksOf has a short hash for each thing that stays on a Job once it is there.
// On resume JobSet merges the placement into its Jobs, so it can add entries and
// overwrite a key's value, but never remove either.
func marksOf(placements []placement) sets.Set[string] {
	marks := sets.New[string]()
	for job, p := range placements {
		mark := func(kind, identity string) {
			sum := sha256.Sum256(fmt.Appendf(nil, "%d %s %s", job, kind, identity))
			marks.Insert(hex.EncodeToString(sum[:6]))
		}
		for kind, entries := range map[string]map[string]string{"label": p.labels, "annotation": p.annotations, "selector": p.nodeSelector} {
			for key := range entries {
				mark(kind, key)
			}
		}
		for _, t := range p.tolerations {
			mark("toleration", fmt.Sprintf("%s %s %s %s %d", t.Key, t.Operator, t.Value, t.Effect, ptr.Deref(t.TolerationSeconds, -1)))
		}
		for _, gate := range p.gates {
			mark("gate", gate.Name)
		}
	}
	return marks
}

// leftoversAfter lists the marks that would linger if the JobSet were edited into want.
func (s *jobSetState) leftoversAfter(want *jobsetv1alpha2.JobSet) []string {
	return sets.List(marksOf(s.placements).Insert(s.leftovers...).Difference(marksOf(placementsOf(want))))
}

// removeSuspendedJobs has JobSet make its unfinished Jobs anew, without leftovers.
func (c *Controller) removeSuspendedJobs(ctx context.Context, r record) error {
	if err := c.confirmSpec(ctx, r.job); err != nil {
		return err
	}
	client := c.host.BatchV1().Jobs(r.job.Namespace)
	jobs, err := client.List(ctx, metav1.ListOptions{LabelSelector: jobsetv1alpha2.JobSetNameKey + "=" + r.jobSet.Name})
	if err != nil {
		return fmt.Errorf("listing the Jobs of JobSet %q: %w", r.jobSet.Name, err)
	}
	for i := range jobs.Items {
		job := &jobs.Items[i]
		ended := slices.ContainsFunc(job.Status.Conditions, func(condition batchv1.JobCondition) bool {
			return condition.Status == corev1.ConditionTrue && condition.Type != batchv1.JobSuspended
		})
		if ended || !ptr.Deref(job.Spec.Suspend, false) || !metav1.IsControlledBy(job, r.jobSet) {
			continue
		}
		// With the version fixed, the Job cannot have been resumed meanwhile.
		err := client.Delete(ctx, job.Name, metav1.DeleteOptions{
			Preconditions:     &metav1.Preconditions{UID: &job.UID, ResourceVersion: &job.ResourceVersion},
			PropagationPolicy: new(metav1.DeletePropagationBackground),
		})
		if err != nil {
			return changeError(err, "deleting", "Job", job.Name)
		}
	}
	return nil
}
