package validation

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/sets"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const (
	maxPatches         = 16
	maxReplicatedJobs  = 100
	maxContainers      = 64
	maxPullSecrets     = 64
	maxSchedulingGates = 16
)

// envFields says where the variables of the containers with a role are set.
var envFields = map[string]string{
	trainer.NodeContainer:          "spec.trainer.env",
	trainer.DatasetInitializerStep: "spec.initializer.dataset.env",
	trainer.ModelInitializerStep:   "spec.initializer.model.env",
}

func patchManager(p *trainer.Patch) string                { return p.Manager }
func jobPatchName(p *trainer.JobPatch) string             { return p.Name }
func containerPatchName(p *trainer.ContainerPatch) string { return p.Name }

// patches checks what must hold for each patch by itself, even where a later
// one hides it for now. What merges field by field is checked once rendered.
func (c *checker) patches(paths PatchPaths, patches []trainer.Patch) {
	if len(patches) == 0 {
		return
	}
	c.maxItems(paths.List(), len(patches), maxPatches)
	uniqueKeys(c, paths.List(), patches, "manager", patchManager)
	for i, patch := range patches {
		if path := paths.List().Index(i).Child("manager"); c.maxLength(path, patch.Manager, content.DNS1123SubdomainMaxLength) {
			c.add(utilvalidation.IsDomainPrefixedPath(path, patch.Manager)...)
		}
		c.metadata(paths.Metadata(i), patch.Metadata)
		c.maxItems(paths.Jobs(i), len(patch.Jobs), maxReplicatedJobs)
		uniqueKeys(c, paths.Jobs(i), patch.Jobs, "name", jobPatchName)
		for j, job := range patch.Jobs {
			c.required(paths.Jobs(i).Index(j).Child("name"), job.Name)
			c.metadata(paths.JobMetadata(i, j), job.Metadata)
			c.podMetadata(paths.PodMetadata(i, j), job.PodMetadata)
			if job.Pod != nil {
				c.podPatch(paths.Pod(i, j), job.Pod)
			}
		}
	}
}

func (c *checker) podPatch(path *field.Path, pod *trainer.PodPatch) {
	c.optionalFormat(path.Child("serviceAccountName"), ptr.Deref(pod.ServiceAccountName, ""), content.IsDNS1123Subdomain)
	if pod.SchedulerName != nil {
		c.objectName(path.Child("schedulerName"), *pod.SchedulerName)
	}
	atLeast(c, path.Child("terminationGracePeriodSeconds"), pod.TerminationGracePeriodSeconds, 0)
	namedList(c, path.Child("volumes"), pod.Volumes, maxListItems, volumeName)
	for i, volume := range pod.Volumes {
		if volume.Image != nil {
			c.warn(path.Child("volumes").Index(i).Child("image"), needsNewHost)
		}
	}
	namedList(c, path.Child("imagePullSecrets"), pod.ImagePullSecrets, maxPullSecrets, referenceName)
	namedList(c, path.Child("resourceClaims"), pod.ResourceClaims, maxClaims, podClaimName)
	c.containerPatches(path.Child("initContainers"), pod.InitContainers)
	c.containerPatches(path.Child("containers"), pod.Containers)
	for i, container := range pod.Containers {
		if instead, hasRole := envFields[container.Name]; hasRole && len(container.Env) > 0 {
			c.forbidden(path.Child("containers").Index(i).Child("env"), fmt.Sprintf("set the variables of container %s in %s", container.Name, instead))
		}
	}
	c.labels(path.Child("nodeSelector"), pod.NodeSelector)
	c.affinity(path.Child("affinity"), pod.Affinity)
	c.maxItems(path.Child("tolerations"), len(pod.Tolerations), maxListItems)
	c.tolerations(path.Child("tolerations"), pod.Tolerations)
	c.maxItems(path.Child("schedulingGates"), len(pod.SchedulingGates), maxSchedulingGates)
	c.schedulingGates(path.Child("schedulingGates"), pod.SchedulingGates)
}

func (c *checker) containerPatches(path *field.Path, containers []trainer.ContainerPatch) {
	namedList(c, path, containers, maxContainers, containerPatchName)
	for i, container := range containers {
		path := path.Index(i)
		namedList(c, path.Child("env"), container.Env, maxListItems, envName)
		mounts := path.Child("volumeMounts")
		namedList(c, mounts, container.VolumeMounts, maxListItems, func(m *corev1.VolumeMount) string { return m.Name })
		uniqueKeys(c, mounts, container.VolumeMounts, "mountPath", mountPath)
		for j, mount := range container.VolumeMounts {
			c.required(mounts.Index(j).Child("mountPath"), mount.MountPath)
		}
		if container.Resources != nil {
			c.resourceLists(path.Child("resources"), container.Resources)
			namedList(c, path.Child("resources", "claims"), container.Resources.Claims, maxClaims, claimName)
		}
	}
}

// namedList checks the length and the keys of a list that merges by name.
func namedList[T any](c *checker, path *field.Path, items []T, limit int, name func(*T) string) {
	c.maxItems(path, len(items), limit)
	uniqueKeys(c, path, items, "name", name)
	for i := range items {
		c.required(path.Index(i).Child("name"), name(&items[i]))
	}
}

// ValidatePatchTargets checks that a job's patches name only jobs and
// containers that its runtime has.
func ValidatePatchTargets(job *trainer.TrainJob, rt *trainer.TrainingRuntimeSpec, paths PatchPaths) field.ErrorList {
	var c checker
	jobs := rt.Template.Spec.ReplicatedJobs
	for i, patch := range job.Spec.Patches {
		for j, jobPatch := range patch.Jobs {
			target := find(jobs, jobPatch.Name, replicatedJobName)
			if target == nil {
				c.jobReference(paths.Jobs(i).Index(j).Child("name"), jobPatch.Name, keysOf(jobs, replicatedJobName))
			} else if jobPatch.Pod != nil {
				pod := &target.Template.Spec.Template.Spec
				c.containerTargets(paths.Pod(i, j), "initContainers", jobPatch.Pod.InitContainers, pod.InitContainers)
				c.containerTargets(paths.Pod(i, j), "containers", jobPatch.Pod.Containers, pod.Containers)
			}
		}
	}
	return c.errs
}

func (c *checker) containerTargets(podPath *field.Path, list string, patches []trainer.ContainerPatch, containers []corev1.Container) {
	for i, patch := range patches {
		if find(containers, patch.Name, containerName) == nil {
			c.invalid(podPath.Child(list).Index(i).Child("name"), patch.Name,
				fmt.Sprintf("must name one of this job's %s in the runtime: %s", list, choices(keysOf(containers, containerName))))
		}
	}
}

func keysOf[T any](items []T, key func(*T) string) sets.Set[string] {
	keys := make(sets.Set[string], len(items))
	for i := range items {
		keys.Insert(key(&items[i]))
	}
	return keys
}
