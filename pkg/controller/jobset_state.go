package controller

import (
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

type removal int

const (
	notRemoved removal = iota
	// witnessed means that the JobSet's last state is known.
	witnessed
	// unwitnessed means that it went while nobody watched, so it may have finished first.
	unwitnessed
)

// A jobSetState is the little that the controller keeps of a JobSet. Its size
// does not depend on the containers, which may hold a megabyte of script.
type jobSetState struct {
	// ObjectMeta has only the name, namespace, UID and resourceVersion.
	metav1.ObjectMeta

	owner    owner
	labelled bool
	removal  removal
	// watched is false while the watch has not delivered this JobSet, and so
	// cannot be relied on to report its removal. seen is the time of this news.
	watched bool
	seen    time.Time

	// writtenAt and restoredAt are generations of the job, from annotations.
	writtenAt   *int64
	restoredAt  *int64
	deadline    int64
	fingerprint string
	placements  []placement
	leftovers   []string

	suspended bool
	// paused means that every Job is known to be suspended, and so will take on
	// the placement that the JobSet has when it resumes.
	paused bool
	// expires means that JobSet's controller deletes it after it finishes.
	expires bool
	counts  []trainer.JobStatus
	// outcome is the job's final condition, once the JobSet has finished.
	outcome *metav1.Condition
}

func summarize(jobSet *jobsetv1alpha2.JobSet, now time.Time) *jobSetState {
	state := &jobSetState{
		ObjectMeta:  identityOf(jobSet),
		owner:       ownerOf(jobSet),
		seen:        now,
		writtenAt:   trainer.NumberIn(jobSet.Annotations, trainer.JobGenerationAnnotation),
		restoredAt:  trainer.NumberIn(jobSet.Annotations, restoredAnnotation),
		deadline:    ptr.Deref(trainer.NumberIn(jobSet.Annotations, trainer.DeadlineAnnotation), 0),
		fingerprint: jobSet.Annotations[fingerprintAnnotation],
		placements:  placementsOf(jobSet),
		leftovers:   strings.Fields(jobSet.Annotations[leftoversAnnotation]),
		suspended:   ptr.Deref(jobSet.Spec.Suspend, false),
		expires:     jobSet.Spec.TTLSecondsAfterFinished != nil,
		counts:      countsOf(jobSet),
		outcome:     outcomeOf(jobSet),
	}
	state.labelled = jobSet.Labels[trainer.JobUIDLabel] == string(state.owner.uid)
	state.paused = state.suspended &&
		(jobSet.Generation == 1 || meta.IsStatusConditionTrue(jobSet.Status.Conditions, string(jobsetv1alpha2.JobSetSuspended)))
	if jobSet.DeletionTimestamp != nil {
		state.removal = witnessed
	}
	return state
}

func identityOf(object metav1.Object) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name:            object.GetName(),
		Namespace:       object.GetNamespace(),
		UID:             object.GetUID(),
		ResourceVersion: object.GetResourceVersion(),
	}
}

// ownerOf is the zero owner for an object that no TrainJob controls.
func ownerOf(child metav1.Object) owner {
	ref := metav1.GetControllerOfNoCopy(child)
	if ref == nil || ref.Kind != trainer.TrainJobKind {
		return owner{}
	}
	return owner{cache.NewObjectName(child.GetNamespace(), ref.Name), ref.UID}
}

// countsOf follows the spec's order; that of a JobSet's status is random.
func countsOf(jobSet *jobsetv1alpha2.JobSet) []trainer.JobStatus {
	counts := make([]trainer.JobStatus, len(jobSet.Spec.ReplicatedJobs))
	for i := range counts {
		counts[i].Name = jobSet.Spec.ReplicatedJobs[i].Name
		for _, s := range jobSet.Status.ReplicatedJobsStatus {
			if s.Name == counts[i].Name {
				counts[i] = trainer.JobStatus{
					Name: s.Name, Ready: s.Ready, Succeeded: s.Succeeded, Failed: s.Failed, Active: s.Active, Suspended: s.Suspended,
				}
			}
		}
	}
	return counts
}

func outcomeOf(jobSet *jobsetv1alpha2.JobSet) *metav1.Condition {
	for _, condition := range jobSet.Status.Conditions {
		if condition.Status != metav1.ConditionTrue {
			continue
		}
		switch condition.Type {
		case string(jobsetv1alpha2.JobSetCompleted):
			condition.Type = trainer.ConditionComplete
		case string(jobsetv1alpha2.JobSetFailed):
			condition.Type = trainer.ConditionFailed
		default:
			continue
		}
		condition.ObservedGeneration = 0
		return &condition
	}
	return nil
}

func (s *jobSetState) hasActiveJobs() bool {
	for _, count := range s.counts {
		if count.Active > 0 {
			return true
		}
	}
	return false
}

func (s *jobSetState) reportsJobs() bool {
	for _, count := range s.counts {
		if count != (trainer.JobStatus{Name: count.Name}) {
			return true
		}
	}
	return false
}

func (s *jobSetState) removed(how removal) *jobSetState {
	gone := *s
	if gone.removal == notRemoved {
		gone.removal = how
	}
	return &gone
}
