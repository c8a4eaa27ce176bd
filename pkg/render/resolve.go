package render

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// resolve settles everything that does not depend on the framework. With no
// framework, the result is the job's JobSet but for its variables.
func resolve(job *trainer.TrainJob, rt *trainer.TrainingRuntimeSpec, s Settings) *draft {
	d := &draft{
		job:      job,
		runtime:  rt,
		trainer:  ptr.Deref(job.Spec.Trainer, trainer.Trainer{}),
		policy:   ptr.Deref(rt.MLPolicy, trainer.MLPolicy{}),
		settings: s,
	}
	template := patchTemplate(rt.Template, job.Spec.Patches)
	jobSet := &jobsetv1alpha2.JobSet{
		TypeMeta:   metav1.TypeMeta{APIVersion: jobsetv1alpha2.GroupVersion.String(), Kind: "JobSet"},
		ObjectMeta: d.childMeta(""),
	}
	jobSet.Labels = mergeMaps(template.Labels, jobSet.Labels)
	jobSet.Annotations = maps.Clone(template.Annotations)
	template.Spec.DeepCopyInto(&jobSet.Spec)
	jobSet.Spec.Suspend = new(job.Spec.Suspended())
	nameCoreGroup(&jobSet.Spec)
	d.plan = &Plan{JobSet: jobSet}

	d.layout = layoutOf(d.jobs(), d.trainer.NumNodes, rt.MLPolicy)
	resources := d.nodeResources(d.trainer.ResourcesPerNode)
	d.gpus, d.cpus = gpusOf(resources), unitsOf(resources, corev1.ResourceCPU)

	d.warnOfUnusedInput()
	d.sizeJobs()
	d.warnOfExclusiveClaims()
	for i := range d.jobs() {
		d.overrideTrainer(&d.jobs()[i])
	}
	if initializer := job.Spec.Initializer; initializer != nil {
		d.overrideInitializer(trainer.DatasetInitializerStep, "dataset", initializer.Dataset)
		d.overrideInitializer(trainer.ModelInitializerStep, "model", initializer.Model)
	}
	return d
}

// nameCoreGroup spells out the empty API group of each claim's data source.
// Left out, it is encoded as null, which JobSet's schema refuses.
func nameCoreGroup(spec *jobsetv1alpha2.JobSetSpec) {
	name := func(claim *corev1.PersistentVolumeClaimSpec) {
		if source := claim.DataSource; source != nil && source.APIGroup == nil {
			source.APIGroup = new("")
		}
		if source := claim.DataSourceRef; source != nil && source.APIGroup == nil {
			source.APIGroup = new("")
		}
	}
	for _, policy := range spec.VolumeClaimPolicies {
		for i := range policy.Templates {
			name(&policy.Templates[i].Spec)
		}
	}
	for i := range spec.ReplicatedJobs {
		for _, volume := range podOf(&spec.ReplicatedJobs[i]).Volumes {
			if volume.Ephemeral != nil && volume.Ephemeral.VolumeClaimTemplate != nil {
				name(&volume.Ephemeral.VolumeClaimTemplate.Spec)
			}
		}
	}
}

func (d *draft) overrideTrainer(job *jobsetv1alpha2.ReplicatedJob) {
	c := nodeContainer(job)
	if c == nil {
		return
	}
	// MPI starts the launcher's program on the workers, so they need its image.
	if image := ptr.Deref(d.trainer.Image, ""); image != "" && (isTrainer(job) || job == d.workers || job == d.launcher) {
		c.Image = image
	}
	// An empty list is not stored, so it has to mean the same as none.
	if isTrainer(job) && len(d.trainer.Command) > 0 {
		c.Command = slices.Clone(d.trainer.Command)
	}
	if isTrainer(job) && len(d.trainer.Args) > 0 {
		c.Args = slices.Clone(d.trainer.Args)
	}
	if !d.isNode(job) {
		return
	}
	c.Resources = mergeResources(c.Resources, d.trainer.ResourcesPerNode.DeepCopy())
	var podClaims []corev1.PodResourceClaim
	var claims []corev1.ResourceClaim
	for _, claim := range d.trainer.ResourceClaimsPerNode {
		podClaims = append(podClaims, corev1.PodResourceClaim{Name: claim.Name, ResourceClaimTemplateName: new(claim.ResourceClaimTemplateName)})
		claims = append(claims, corev1.ResourceClaim{Name: claim.Name})
	}
	podOf(job).ResourceClaims = mergeByKey(podOf(job).ResourceClaims, podClaims, podClaimKey, replaceEntry)
	c.Resources.Claims = mergeByKey(c.Resources.Claims, claims, claimKey, replaceEntry)
}

func (d *draft) overrideInitializer(step, fieldName string, source *trainer.InitializerSource) {
	if source == nil {
		return
	}
	jobs := jobsOfStep(d.jobs(), step)
	if len(jobs) == 0 {
		d.warn(field.NewPath("spec", "initializer", fieldName), "has no effect, because no job of the runtime is labelled %s=%s", trainer.StepLabel, step)
	}
	for _, job := range jobs {
		c := containerNamed(podOf(job).Containers, step)
		if c == nil {
			continue
		}
		if uri := ptr.Deref(source.StorageURI, ""); uri != "" {
			setEnv(c, corev1.EnvVar{Name: "STORAGE_URI", Value: uri})
		}
		setEnv(c, source.Env...)
		if source.SecretRef != nil {
			c.EnvFrom = append(c.EnvFrom, corev1.EnvFromSource{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: *source.SecretRef}})
		}
	}
}

// trainerEnv is the one override that waits for the plugins.
func trainerEnv(d *draft) {
	for i := range d.jobs() {
		job := &d.jobs()[i]
		if c := nodeContainer(job); c != nil && (isTrainer(job) || d.launcherIsNode && d.isNode(job)) {
			setEnv(c, d.trainer.Env...)
		}
	}
}
