package render

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// patchTemplate applies patches in order, copying only what they touch. It
// passes over jobs and containers that the runtime lacks, which admission refuses.
func patchTemplate(template trainer.JobSetTemplateSpec, patches []trainer.Patch) trainer.JobSetTemplateSpec {
	for i := range patches {
		patchMetadata(&template.ObjectMeta, patches[i].Metadata)
		template.Spec.ReplicatedJobs = patchByKey(template.Spec.ReplicatedJobs, patches[i].Jobs,
			jobKey, func(p *trainer.JobPatch) string { return p.Name }, patchJob)
	}
	return template
}

func jobKey(job *jobsetv1alpha2.ReplicatedJob) string { return job.Name }

func patchMetadata(meta, patch *metav1.ObjectMeta) {
	if patch != nil {
		meta.Labels = mergeMaps(meta.Labels, patch.Labels)
		meta.Annotations = mergeMaps(meta.Annotations, patch.Annotations)
	}
}

func patchJob(job *jobsetv1alpha2.ReplicatedJob, patch *trainer.JobPatch) {
	patchMetadata(&job.Template.ObjectMeta, patch.Metadata)
	patchMetadata(&job.Template.Spec.Template.ObjectMeta, patch.PodMetadata)
	if patch.Pod != nil {
		patchPod(podOf(job), patch.Pod)
	}
}

func patchPod(pod *corev1.PodSpec, patch *trainer.PodPatch) {
	pod.ServiceAccountName = ptr.Deref(patch.ServiceAccountName, pod.ServiceAccountName)
	pod.SchedulerName = ptr.Deref(patch.SchedulerName, pod.SchedulerName)
	pod.TerminationGracePeriodSeconds = cmp.Or(patch.TerminationGracePeriodSeconds, pod.TerminationGracePeriodSeconds)
	if len(patch.Tolerations) > 0 {
		pod.Tolerations = patch.Tolerations
	}
	pod.NodeSelector = mergeMaps(pod.NodeSelector, patch.NodeSelector)
	pod.Affinity = mergeFields(pod.Affinity, patch.Affinity)
	pod.SecurityContext = mergeFields(pod.SecurityContext, patch.SecurityContext)
	pod.Volumes = mergeByKey(pod.Volumes, patch.Volumes, volumeKey, mergeFields)
	pod.ImagePullSecrets = mergeByKey(pod.ImagePullSecrets, patch.ImagePullSecrets, pullSecretKey, replaceEntry)
	pod.SchedulingGates = mergeByKey(pod.SchedulingGates, patch.SchedulingGates, gateKey, replaceEntry)
	pod.ResourceClaims = mergeByKey(pod.ResourceClaims, patch.ResourceClaims, podClaimKey, replaceEntry)
	pod.InitContainers = patchContainers(pod.InitContainers, patch.InitContainers)
	pod.Containers = patchContainers(pod.Containers, patch.Containers)
}

func patchContainers(containers []corev1.Container, patches []trainer.ContainerPatch) []corev1.Container {
	return patchByKey(containers, patches,
		func(c *corev1.Container) string { return c.Name },
		func(p *trainer.ContainerPatch) string { return p.Name },
		func(c *corev1.Container, patch *trainer.ContainerPatch) {
			c.Env = mergeEnv(c.Env, patch.Env, patchEnvVar)
			c.VolumeMounts = mergeByKey(c.VolumeMounts, patch.VolumeMounts, mountKey, patchMount)
			c.SecurityContext = mergeFields(c.SecurityContext, patch.SecurityContext)
			c.Resources = mergeResources(c.Resources, patch.Resources)
		})
}

// patchEnvVar never leaves both a value and a source.
func patchEnvVar(base, patch corev1.EnvVar) corev1.EnvVar {
	if patch.ValueFrom != nil {
		patch.ValueFrom = mergeFields(base.ValueFrom, patch.ValueFrom)
	}
	return patch
}

// patchMount never leaves both spellings of a subpath.
func patchMount(base, patch corev1.VolumeMount) corev1.VolumeMount {
	if patch.SubPath != "" || patch.SubPathExpr != "" {
		base.SubPath, base.SubPathExpr = "", ""
	}
	return mergeFields(base, patch)
}
