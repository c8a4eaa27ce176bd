package validation

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// change is one field before and after an update.
type change struct {
	name          string
	before, after any
}

func (ch change) differs() bool { return !equality.Semantic.DeepEqual(ch.before, ch.after) }

// ValidateTrainJobUpdate checks which fields an update changes. It compares
// decoded values, so a client may drop or add a zero that means nothing.
func ValidateTrainJobUpdate(job, old *trainer.TrainJob, paths PatchPaths) field.ErrorList {
	var c checker
	spec, was := &job.Spec, &old.Spec
	c.immutable(specPath,
		change{"runtimeRef", was.RuntimeRef, spec.RuntimeRef},
		change{"managedBy", was.ManagedBy, spec.ManagedBy},
		change{"initializer", orZero(was.Initializer), orZero(spec.Initializer)})
	c.immutableWhileSet(specPath, change{"activeDeadlineSeconds", was.ActiveDeadlineSeconds, spec.ActiveDeadlineSeconds})
	c.trainerUpdate(job, old)
	if !samePatches(spec.Patches, was.Patches) {
		c.patchesUpdate(job, old, paths)
	}
	return c.errs
}

// SameTemplate reports whether two versions of a job ask for the same pods.
func SameTemplate(job, old *trainer.TrainJob) bool {
	return equality.Semantic.DeepEqual(orZero(job.Spec.Trainer), orZero(old.Spec.Trainer)) &&
		equality.Semantic.DeepEqual(orZero(job.Spec.Initializer), orZero(old.Spec.Initializer)) &&
		samePatches(job.Spec.Patches, old.Spec.Patches)
}

func samePatches(a, b []trainer.Patch) bool {
	return slices.EqualFunc(a, b, func(a, b trainer.Patch) bool { return a.SameContent(&b) })
}

func orZero[T any](value *T) T {
	var zero T
	return ptr.Deref(value, zero)
}

// immutable leaves the values out of its errors, since they may be a megabyte long.
func (c *checker) immutable(path *field.Path, changes ...change) {
	for _, ch := range changes {
		if ch.differs() {
			c.invalid(path.Child(ch.name), field.OmitValueType{}, "field is immutable")
		}
	}
}

// immutableWhileSet is for optional fields that may be added or removed whole.
func (c *checker) immutableWhileSet(path *field.Path, changes ...change) {
	unset := func(value any) bool {
		v := reflect.ValueOf(value)
		return v.IsNil() || (v.Kind() == reflect.Slice && v.Len() == 0)
	}
	c.immutable(path, slices.DeleteFunc(changes, func(ch change) bool { return unset(ch.before) || unset(ch.after) })...)
}

func (c *checker) trainerUpdate(job, old *trainer.TrainJob) {
	t, was := orZero(job.Spec.Trainer), orZero(old.Spec.Trainer)
	c.immutable(trainerPath,
		change{"image", was.Image, t.Image},
		change{"command", was.Command, t.Command},
		change{"args", was.Args, t.Args},
		change{"env", was.Env, t.Env},
		change{"resourceClaimsPerNode", was.ResourceClaimsPerNode, t.ResourceClaimsPerNode})
	for _, size := range []change{
		{"numNodes", was.NumNodes, t.NumNodes},
		{"numProcPerNode", was.NumProcPerNode, t.NumProcPerNode},
		{"resourcesPerNode", orZero(was.ResourcesPerNode), orZero(t.ResourcesPerNode)},
	} {
		switch path := trainerPath.Child(size.name); {
		case !size.differs():
		case old.Status.FinalCondition() != nil:
			c.forbidden(path, "is immutable once the job has finished")
		case !old.Spec.Suspended() || !job.Spec.Suspended():
			c.forbidden(path, "is immutable unless the job is suspended before and after the update: suspend it first, then resize it, then resume it")
		}
	}
}

func (c *checker) patchesUpdate(job, old *trainer.TrainJob, paths PatchPaths) {
	// A MultiKueue job's counts are those of a JobSet in another cluster.
	active := old.Spec.ManagedBy != trainer.ManagedByMultiKueue &&
		slices.ContainsFunc(old.Status.JobsStatus, func(s trainer.JobStatus) bool { return s.Active > 0 })
	switch {
	case !old.Spec.Suspended() && !job.Spec.Suspended():
		c.forbidden(paths.List(), "may change only while the job is suspended: suspend it first")
	case active:
		c.forbidden(paths.List(), "may not change while Jobs are active: suspend the job first, and wait until status.jobsStatus shows none")
	}
	for i, patch := range job.Spec.Patches {
		before := find(old.Spec.Patches, patch.Manager, patchManager)
		if before == nil {
			continue
		}
		for j, jobPatch := range patch.Jobs {
			if was := find(before.Jobs, jobPatch.Name, jobPatchName); was != nil && was.Pod != nil && jobPatch.Pod != nil {
				c.podPatchUpdate(paths.Pod(i, j), jobPatch.Pod, was.Pod)
			}
		}
	}
}

func (c *checker) podPatchUpdate(path *field.Path, pod, was *trainer.PodPatch) {
	c.immutableWhileSet(path,
		change{"schedulerName", was.SchedulerName, pod.SchedulerName},
		change{"serviceAccountName", was.ServiceAccountName, pod.ServiceAccountName},
		change{"volumes", was.Volumes, pod.Volumes},
		change{"resourceClaims", was.ResourceClaims, pod.ResourceClaims},
		change{"initContainers", was.InitContainers, pod.InitContainers},
		change{"containers", was.Containers, pod.Containers},
		change{"imagePullSecrets", was.ImagePullSecrets, pod.ImagePullSecrets},
		change{"securityContext", was.SecurityContext, pod.SecurityContext},
		change{"terminationGracePeriodSeconds", was.TerminationGracePeriodSeconds, pod.TerminationGracePeriodSeconds})
}
