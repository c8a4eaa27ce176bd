package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// RuntimePatch is one manager's changes to the runtime.
type RuntimePatch struct {
	// manager says whose patch this is, as a domain-prefixed path such as
	// example.com/team.
	// +k8s:validation:minLength=1
	// +k8s:validation:maxLength=253
	// +required
	Manager string `json:"manager"`

	// time is when the patch last changed. The server sets it.
	// +optional
	Time *metav1.Time `json:"time,omitempty"`

	// trainingRuntimeSpec changes the runtime's spec.
	// +optional
	TrainingRuntimeSpec *TrainingRuntimeSpecPatch `json:"trainingRuntimeSpec,omitempty"`
}

// TrainingRuntimeSpecPatch changes a runtime's spec.
type TrainingRuntimeSpecPatch struct {
	// template changes the JobSet template.
	// +optional
	Template *JobSetTemplatePatch `json:"template,omitempty"`
}

// JobSetTemplatePatch changes a JobSet template.
type JobSetTemplatePatch struct {
	// metadata adds labels and annotations to the JobSet.
	// +optional
	Metadata *metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec changes the JobSet's spec.
	// +optional
	Spec *JobSetSpecPatch `json:"spec,omitempty"`
}

// JobSetSpecPatch changes a JobSet's spec.
type JobSetSpecPatch struct {
	// replicatedJobs change the runtime's replicated jobs.
	// +listType=map
	// +listMapKey=name
	// +patchStrategy=merge
	// +patchMergeKey=name
	// +k8s:validation:maxItems=100
	// +optional
	ReplicatedJobs []ReplicatedJobPatch `json:"replicatedJobs,omitempty" patchStrategy:"merge" patchMergeKey:"name"`
}

// ReplicatedJobPatch changes one replicated job.
type ReplicatedJobPatch struct {
	// name names a replicated job of the runtime.
	// +k8s:validation:minLength=1
	// +k8s:validation:maxLength=253
	// +required
	Name string `json:"name"`

	// template changes the Job template.
	// +optional
	Template *JobTemplatePatch `json:"template,omitempty"`
}

// JobTemplatePatch changes a Job template.
type JobTemplatePatch struct {
	// metadata adds labels and annotations to the Jobs.
	// +optional
	Metadata *metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec changes the Jobs' spec.
	// +optional
	Spec *JobSpecPatch `json:"spec,omitempty"`
}

// JobSpecPatch changes a Job's spec.
type JobSpecPatch struct {
	// template changes the pod template.
	// +optional
	Template *PodTemplatePatch `json:"template,omitempty"`
}

// PodTemplatePatch changes a pod template.
type PodTemplatePatch struct {
	// metadata adds labels and annotations to the pods.
	// +optional
	Metadata *metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec changes the pods' spec.
	// +optional
	Spec *PodPatch `json:"spec,omitempty"`
}

// PodPatch changes a pod's spec.
type PodPatch struct {
	// serviceAccountName replaces the service account. It cannot be changed.
	// +k8s:validation:maxLength=253
	// +optional
	ServiceAccountName *string `json:"serviceAccountName,omitempty"`

	// volumes are merged in by name. They cannot be changed.
	// +listType=map
	// +listMapKey=name
	// +patchStrategy=merge,retainKeys
	// +patchMergeKey=name
	// +k8s:validation:maxItems=128
	// +optional
	Volumes []corev1.Volume `json:"volumes,omitempty" patchStrategy:"merge,retainKeys" patchMergeKey:"name"`

	// initContainers change the runtime's init containers, whose order stays. They
	// cannot be changed.
	// +listType=map
	// +listMapKey=name
	// +patchStrategy=merge
	// +patchMergeKey=name
	// +k8s:validation:maxItems=64
	// +optional
	InitContainers []ContainerPatch `json:"initContainers,omitempty" patchStrategy:"merge" patchMergeKey:"name"`

	// containers change the runtime's containers. They cannot be changed.
	// +listType=map
	// +listMapKey=name
	// +patchStrategy=merge
	// +patchMergeKey=name
	// +k8s:validation:maxItems=64
	// +optional
	Containers []ContainerPatch `json:"containers,omitempty" patchStrategy:"merge" patchMergeKey:"name"`

	// imagePullSecrets are added. They cannot be changed.
	// +listType=map
	// +listMapKey=name
	// +patchStrategy=merge
	// +patchMergeKey=name
	// +k8s:validation:maxItems=64
	// +optional
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty" patchStrategy:"merge" patchMergeKey:"name"`

	// securityContext is merged in field by field. It cannot be changed.
	// +optional
	SecurityContext *corev1.PodSecurityContext `json:"securityContext,omitempty"`

	// nodeSelector is merged in key by key.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// affinity is merged in field by field; its lists are replaced.
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// tolerations replace all earlier tolerations.
	// +listType=atomic
	// +k8s:validation:maxItems=128
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// schedulingGates are added.
	// +listType=map
	// +listMapKey=name
	// +patchStrategy=merge
	// +patchMergeKey=name
	// +k8s:validation:maxItems=16
	// +optional
	SchedulingGates []corev1.PodSchedulingGate `json:"schedulingGates,omitempty" patchStrategy:"merge" patchMergeKey:"name"`

	// schedulerName replaces the scheduler. It cannot be changed.
	// +k8s:validation:minLength=1
	// +k8s:validation:maxLength=253
	// +optional
	SchedulerName *string `json:"schedulerName,omitempty"`

	// terminationGracePeriodSeconds replaces the time that pods get to stop. It
	// cannot be changed.
	// +k8s:validation:minimum=0
	// +optional
	TerminationGracePeriodSeconds *int64 `json:"terminationGracePeriodSeconds,omitempty"`

	// resourceClaims are merged in by name. They cannot be changed.
	// +listType=map
	// +listMapKey=name
	// +patchStrategy=merge,retainKeys
	// +patchMergeKey=name
	// +k8s:validation:maxItems=32
	// +optional
	ResourceClaims []corev1.PodResourceClaim `json:"resourceClaims,omitempty" patchStrategy:"merge,retainKeys" patchMergeKey:"name"`
}

// ContainerPatch changes one container.
type ContainerPatch struct {
	// name names a container of the runtime.
	// +k8s:validation:minLength=1
	// +k8s:validation:maxLength=253
	// +required
	Name string `json:"name"`

	// env is merged in by name. The trainer and the initializers take theirs from
	// spec.trainer and spec.initializer instead.
	// +listType=map
	// +listMapKey=name
	// +patchStrategy=merge
	// +patchMergeKey=name
	// +k8s:validation:maxItems=128
	// +optional
	Env []corev1.EnvVar `json:"env,omitempty" patchStrategy:"merge" patchMergeKey:"name"`

	// volumeMounts are merged in by mountPath. Each names a different volume.
	// +listType=map
	// +listMapKey=name
	// +patchStrategy=merge
	// +patchMergeKey=name
	// +k8s:validation:maxItems=128
	// +optional
	VolumeMounts []corev1.VolumeMount `json:"volumeMounts,omitempty" patchStrategy:"merge" patchMergeKey:"name"`

	// securityContext is merged in field by field.
	// +optional
	SecurityContext *corev1.SecurityContext `json:"securityContext,omitempty"`

	// resources are merged in one resource at a time.
	// spec.trainer.resourcesPerNode wins over them.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
}
