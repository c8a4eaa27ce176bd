package validation

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// origins maps paths in a rendered JobSet to the paths of whoever wrote there
// last. The JobSet's paths start as a runtime's do, so what has no entry is the
// runtime's under the same path.
type origins struct {
	paths map[string]origin
	// causes holds, by an error's origin, the field of the job that can put the runtime at fault.
	causes map[string]*field.Path
	// halves holds, by the path of a request, the field that sets either it or its limit alone.
	halves      map[string]half
	runtimeName string
}

type origin struct {
	path      *field.Path
	inRuntime bool
}

type half struct {
	path      *field.Path
	inherited string
}

// Origins of errors that take two fields to bring about.
const (
	originRequestAndLimit = "requestAndLimit"
	originNodeCount       = "nodeCount"
	originNodeResources   = "nodeResources"
	originGracePeriod     = "gracePeriod"
)

// blame renames each error after the field that the user wrote.
func (o origins) blame(errs field.ErrorList) field.ErrorList {
	blamed := make(field.ErrorList, 0, len(errs))
	seen := map[string]bool{}
	for _, err := range errs {
		err = o.rename(err)
		// One field may reach several containers.
		if message := err.Error(); !seen[message] {
			seen[message] = true
			blamed = append(blamed, err)
		}
	}
	return blamed
}

func (o origins) rename(err *field.Error) *field.Error {
	if written, known := o.halves[err.Field]; known && err.Origin == originRequestAndLimit {
		return field.Invalid(written.path, field.OmitValueType{}, err.Detail+"; the "+written.inherited+" is inherited from the runtime or a patch")
	}
	inRuntime := true
	for end := len(err.Field); end > 0; end = strings.LastIndexAny(err.Field[:end], ".[") {
		if source, known := o.paths[err.Field[:end]]; known {
			err.Field, inRuntime = source.path.String()+err.Field[end:], source.inRuntime
			break
		}
	}
	switch cause := o.causes[err.Origin]; {
	case !inRuntime:
		return err
	case cause != nil:
		return field.Invalid(cause, field.OmitValueType{}, "does not fit the runtime's "+err.Error())
	default:
		return field.Invalid(runtimeRefPath, o.runtimeName, "the runtime's "+err.Error())
	}
}

// traceOrigins follows the sources of a JobSet in the order that they apply.
func traceOrigins(job *trainer.TrainJob, rt *trainer.TrainingRuntimeSpec, jobSet *jobsetv1alpha2.JobSet, paths PatchPaths) origins {
	o := origins{paths: map[string]origin{}, causes: map[string]*field.Path{}, halves: map[string]half{}, runtimeName: job.Spec.RuntimeRef.Name}
	if orZero(job.Spec.Trainer).NumNodes != nil {
		o.causes[originNodeCount] = trainerPath.Child("numNodes")
	}
	jobsPath := templateSpecPath.Child("replicatedJobs")
	for p, patch := range job.Spec.Patches {
		o.metadata(templatePath.Child("metadata"), paths.Metadata(p), patch.Metadata)
	}
	for i := range jobSet.Spec.ReplicatedJobs {
		rendered, at := &jobSet.Spec.ReplicatedJobs[i], jobsPath.Index(i)
		pod := &rendered.Template.Spec.Template.Spec
		if j := indexOf(rt.Template.Spec.ReplicatedJobs, rendered.Name, replicatedJobName); j >= 0 {
			o.paths[at.String()] = origin{jobsPath.Index(j), true}
			o.runtimePod(podPath(at), pod, podPath(jobsPath.Index(j)), &rt.Template.Spec.ReplicatedJobs[j].Template.Spec.Template.Spec)
		}
		for p, patch := range job.Spec.Patches {
			if j := indexOf(patch.Jobs, rendered.Name, jobPatchName); j >= 0 {
				o.metadata(jobMetadataPath(at), paths.JobMetadata(p, j), patch.Jobs[j].Metadata)
				o.metadata(podMetadataPath(at), paths.PodMetadata(p, j), patch.Jobs[j].PodMetadata)
				o.patchedPod(podPath(at), pod, paths.Pod(p, j), patch.Jobs[j].Pod)
			}
		}
		o.overrides(podPath(at), rendered, job)
	}
	return o
}

func (o origins) written(at, from *field.Path) { o.paths[at.String()] = origin{path: from} }

// traceList matches the items of a merged list with those of one source, by key.
func traceList[R, S any](at *field.Path, rendered []R, renderedKey func(*R) string, from *field.Path, source []S, sourceKey func(*S) string,
	matched func(at *field.Path, rendered *R, from *field.Path, source *S),
) {
	positions := make(map[string]int, len(source))
	for j := range source {
		positions[sourceKey(&source[j])] = j
	}
	for i := range rendered {
		if j, found := positions[renderedKey(&rendered[i])]; found {
			matched(at.Index(i), &rendered[i], from.Index(j), &source[j])
		}
	}
}

// traceItems records a source as the origin of its items in the list called name.
func traceItems[T any](o origins, name string, at *field.Path, rendered []T, from origin, source []T, key func(*T) string) {
	traceList(at.Child(name), rendered, key, from.path.Child(name), source, key, func(at *field.Path, _ *T, item *field.Path, _ *T) {
		o.paths[at.String()] = origin{item, from.inRuntime}
	})
}

func (o origins) runtimePod(at *field.Path, pod *corev1.PodSpec, from *field.Path, source *corev1.PodSpec) {
	traceItems(o, "volumes", at, pod.Volumes, origin{from, true}, source.Volumes, volumeName)
	container := func(at *field.Path, container *corev1.Container, from *field.Path, source *corev1.Container) {
		o.paths[at.String()] = origin{from, true}
		traceItems(o, "env", at, container.Env, origin{from, true}, source.Env, envName)
		traceItems(o, "volumeMounts", at, container.VolumeMounts, origin{from, true}, source.VolumeMounts, mountPath)
	}
	traceList(at.Child("initContainers"), pod.InitContainers, containerName, from.Child("initContainers"), source.InitContainers, containerName, container)
	traceList(at.Child("containers"), pod.Containers, containerName, from.Child("containers"), source.Containers, containerName, container)
}

func (o origins) metadata(at, from *field.Path, source *metav1.ObjectMeta) {
	if source == nil {
		return
	}
	traceKeys(o, at.Child("labels"), from.Child("labels"), source.Labels)
	traceKeys(o, at.Child("annotations"), from.Child("annotations"), source.Annotations)
	if len(source.Annotations) > 0 {
		o.written(at.Child("annotations"), from.Child("annotations"))
	}
}

func traceKeys[K ~string, V any](o origins, at, from *field.Path, source map[K]V) {
	for key := range source {
		o.written(at.Key(clip(string(key))), from.Key(clip(string(key))))
	}
}

func (o origins) patchedPod(at *field.Path, pod *corev1.PodSpec, from *field.Path, patch *trainer.PodPatch) {
	if patch == nil {
		return
	}
	for name, set := range map[string]bool{
		"serviceAccountName": patch.ServiceAccountName != nil,
		"securityContext":    patch.SecurityContext != nil,
		"affinity":           patch.Affinity != nil,
		"tolerations":        len(patch.Tolerations) > 0,
		"schedulingGates":    len(patch.SchedulingGates) > 0,
	} {
		if set {
			o.written(at.Child(name), from.Child(name))
		}
	}
	if patch.TerminationGracePeriodSeconds != nil {
		o.causes[originGracePeriod] = from.Child("terminationGracePeriodSeconds")
	}
	traceKeys(o, at.Child("nodeSelector"), from.Child("nodeSelector"), patch.NodeSelector)
	traceItems(o, "volumes", at, pod.Volumes, origin{path: from}, patch.Volumes, volumeName)
	traceItems(o, "resourceClaims", at, pod.ResourceClaims, origin{path: from}, patch.ResourceClaims, podClaimName)
	traceList(at.Child("initContainers"), pod.InitContainers, containerName, from.Child("initContainers"), patch.InitContainers, containerPatchName, o.patchedContainer)
	traceList(at.Child("containers"), pod.Containers, containerName, from.Child("containers"), patch.Containers, containerPatchName, o.patchedContainer)
}

func (o origins) patchedContainer(at *field.Path, container *corev1.Container, from *field.Path, patch *trainer.ContainerPatch) {
	traceItems(o, "env", at, container.Env, origin{path: from}, patch.Env, envName)
	traceItems(o, "volumeMounts", at, container.VolumeMounts, origin{path: from}, patch.VolumeMounts, mountPath)
	if patch.SecurityContext != nil {
		o.written(at.Child("securityContext"), from.Child("securityContext"))
	}
	if patch.Resources != nil {
		o.resources(at.Child("resources"), &container.Resources, from.Child("resources"), patch.Resources)
		traceItems(o, "claims", at.Child("resources"), container.Resources.Claims, origin{path: from.Child("resources")}, patch.Resources.Claims, claimName)
	}
}

// resources blames a source for both sides of each resource whose value it
// decided, since a new limit can be at fault for the runtime's request.
func (o origins) resources(at *field.Path, rendered *corev1.ResourceRequirements, from *field.Path, source *corev1.ResourceRequirements) {
	o.causes[originNodeResources] = from
	decided := func(side string, written, final corev1.ResourceList, other string, otherWritten corev1.ResourceList) {
		for name, quantity := range written {
			if value, set := final[name]; !set || value.Cmp(quantity) != 0 {
				continue
			}
			key := clip(string(name))
			request := at.Child("requests").Key(key)
			o.written(request, from.Child("requests").Key(key))
			o.written(at.Child("limits").Key(key), from.Child("limits").Key(key))
			if _, both := otherWritten[name]; both {
				delete(o.halves, request.String())
			} else {
				o.halves[request.String()] = half{from.Child(side).Key(key), other}
			}
		}
	}
	decided("requests", source.Requests, rendered.Requests, "limit", source.Limits)
	decided("limits", source.Limits, rendered.Limits, "request", source.Requests)
}

// overrides traces spec.trainer and spec.initializer. Which jobs they reach is
// the plugins' business, so it goes by the values that arrived.
func (o origins) overrides(podAt *field.Path, rendered *jobsetv1alpha2.ReplicatedJob, job *trainer.TrainJob) {
	pod := &rendered.Template.Spec.Template.Spec
	t := orZero(job.Spec.Trainer)
	for i := range pod.Containers {
		container, at := &pod.Containers[i], podAt.Child("containers").Index(i)
		for _, initializer := range initializersOf(job) {
			if container.Name == initializer.step {
				o.env(at, container.Env, initializer.path, initializer.source.Env)
				if initializer.source.SecretRef != nil && len(container.EnvFrom) > 0 {
					o.written(at.Child("envFrom").Index(len(container.EnvFrom)-1), initializer.path)
				}
			}
		}
		if container.Name != trainer.NodeContainer {
			continue
		}
		o.env(at, container.Env, trainerPath, t.Env)
		if rendered.Template.Labels[trainer.StepLabel] == trainer.TrainerStep || (t.Image != nil && *t.Image == container.Image) {
			o.written(at.Child("image"), trainerPath.Child("image"))
		}
		if t.ResourcesPerNode != nil {
			o.resources(at.Child("resources"), &container.Resources, trainerPath.Child("resourcesPerNode"), t.ResourcesPerNode)
		}
	}
	// A plugin may take an image from a variable, as Flux does.
	for i := range pod.InitContainers {
		if image := pod.InitContainers[i].Image; image != "" {
			if j := indexOf(t.Env, image, func(e *corev1.EnvVar) string { return e.Value }); j >= 0 {
				o.written(podAt.Child("initContainers").Index(i).Child("image"), trainerPath.Child("env").Index(j).Child("value"))
			}
		}
	}
	traceList(podAt.Child("resourceClaims"), pod.ResourceClaims, podClaimName, trainerPath.Child("resourceClaimsPerNode"), t.ResourceClaimsPerNode, nodeClaimName,
		func(at *field.Path, _ *corev1.PodResourceClaim, from *field.Path, _ *trainer.NodeResourceClaim) {
			o.written(at, from)
		})
}

func (o origins) env(at *field.Path, rendered []corev1.EnvVar, from *field.Path, source []corev1.EnvVar) {
	traceList(at.Child("env"), rendered, envName, from.Child("env"), source, envName, func(at *field.Path, final *corev1.EnvVar, from *field.Path, written *corev1.EnvVar) {
		if equality.Semantic.DeepEqual(final, written) {
			o.written(at, from)
		}
	})
}
