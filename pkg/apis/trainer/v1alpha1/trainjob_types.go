package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// +genclient
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// TrainJob is one training run: a runtime, and what this run changes about it.
type TrainJob struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is the standard object metadata. The name is an RFC 1035 label,
	// short enough for the names of the pods.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec is what to run.
	// +required
	Spec TrainJobSpec `json:"spec,omitzero"`

	// status is what has become of the job.
	// +optional
	Status TrainJobStatus `json:"status,omitzero"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// TrainJobList is a list of jobs.
type TrainJobList struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is the standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	// items are the jobs.
	Items []TrainJob `json:"items"`
}

// TrainJobSpec is what to run.
type TrainJobSpec struct {
	// runtimeRef names the runtime to start from. The job keeps a copy of it as it
	// was at creation. It cannot be changed.
	// +required
	RuntimeRef RuntimeRef `json:"runtimeRef,omitzero"`

	// initializer says what to fetch before training. It cannot be changed.
	// +optional
	Initializer *Initializer `json:"initializer,omitempty"`

	// trainer overrides the runtime's training step. Only numNodes, numProcPerNode
	// and resourcesPerNode can be changed, and only while the job is suspended.
	// +optional
	Trainer *Trainer `json:"trainer,omitempty"`

	// runtimePatches change the runtime's template, in order, so that a later one
	// wins. They can be changed while the job is suspended and has no active Jobs.
	// +listType=map
	// +listMapKey=manager
	// +patchStrategy=merge
	// +patchMergeKey=manager
	// +k8s:validation:maxItems=16
	// +optional
	RuntimePatches []RuntimePatch `json:"runtimePatches,omitempty" patchStrategy:"merge" patchMergeKey:"manager"`

	// suspend stops the pods, or keeps them from starting, until it is false
	// again.
	// +default=false
	// +optional
	Suspend *bool `json:"suspend,omitempty"`

	// activeDeadlineSeconds fails the job once it has been active for this long
	// since its creation or its latest resume. Once set, it cannot be changed.
	// +k8s:validation:minimum=1
	// +optional
	ActiveDeadlineSeconds *int64 `json:"activeDeadlineSeconds,omitempty"`

	// ttlSecondsAfterFinished deletes the job this long after it completes or
	// fails. Unset, the runtime's value applies; with neither, the job stays.
	// +k8s:validation:minimum=0
	// +optional
	TTLSecondsAfterFinished *int32 `json:"ttlSecondsAfterFinished,omitempty"`

	// managedBy names the controller that runs the job. With
	// kueue.x-k8s.io/multikueue nothing runs in this cluster. It cannot be
	// changed.
	// +default="trainer.kubeflow.org/trainjob-controller"
	// +optional
	ManagedBy string `json:"managedBy,omitempty"`
}

// RuntimeRef names a runtime.
type RuntimeRef struct {
	// name is the runtime's name. A TrainingRuntime is looked for in the job's
	// namespace.
	// +k8s:validation:minLength=1
	// +k8s:validation:maxLength=253
	// +required
	Name string `json:"name"`

	// apiGroup is the runtime's API group.
	// +default="trainer.kubeflow.org"
	// +optional
	APIGroup string `json:"apiGroup,omitempty"`

	// kind is the runtime's kind.
	// +default="ClusterTrainingRuntime"
	// +optional
	Kind string `json:"kind,omitempty"`
}

// Initializer configures the steps that fetch data before training.
type Initializer struct {
	// dataset configures the runtime's dataset-initializer step.
	// +optional
	Dataset *InitializerSource `json:"dataset,omitempty"`

	// model configures the runtime's model-initializer step.
	// +optional
	Model *InitializerSource `json:"model,omitempty"`
}

// InitializerSource tells one initializer what to fetch.
type InitializerSource struct {
	// storageUri is where to fetch from, as scheme://location. The container gets
	// it as STORAGE_URI.
	// +k8s:validation:maxLength=2048
	// +optional
	StorageURI *string `json:"storageUri,omitempty"`

	// env is added to the container's variables, replacing those of the same name.
	// +listType=map
	// +listMapKey=name
	// +patchStrategy=merge
	// +patchMergeKey=name
	// +k8s:validation:maxItems=128
	// +optional
	Env []corev1.EnvVar `json:"env,omitempty" patchStrategy:"merge" patchMergeKey:"name"`

	// secretRef names a Secret in the job's namespace whose keys become variables.
	// +optional
	SecretRef *corev1.LocalObjectReference `json:"secretRef,omitempty"`
}

// Trainer overrides the runtime's training step.
type Trainer struct {
	// image replaces the training container's image.
	// +k8s:validation:maxLength=500
	// +optional
	Image *string `json:"image,omitempty"`

	// command replaces the training container's command.
	// +listType=atomic
	// +k8s:validation:maxItems=128
	// +k8s:validation:items:maxLength=1048576
	// +optional
	Command []string `json:"command,omitempty"`

	// args replaces the training container's arguments.
	// +listType=atomic
	// +k8s:validation:maxItems=128
	// +k8s:validation:items:maxLength=1048576
	// +optional
	Args []string `json:"args,omitempty"`

	// env is added to the training container's variables, replacing those of the
	// same name.
	// +listType=map
	// +listMapKey=name
	// +patchStrategy=merge
	// +patchMergeKey=name
	// +k8s:validation:maxItems=128
	// +optional
	Env []corev1.EnvVar `json:"env,omitempty" patchStrategy:"merge" patchMergeKey:"name"`

	// numNodes is the number of training pods. Unset, the runtime decides.
	// +k8s:validation:minimum=1
	// +k8s:validation:maximum=100000
	// +optional
	NumNodes *int32 `json:"numNodes,omitempty"`

	// resourcesPerNode overlays the training container's requests and limits, one
	// resource at a time. For claims, use resourceClaimsPerNode.
	// +optional
	ResourcesPerNode *corev1.ResourceRequirements `json:"resourcesPerNode,omitempty"`

	// resourceClaimsPerNode gives each node devices through dynamic resource
	// allocation.
	// +listType=map
	// +listMapKey=name
	// +patchStrategy=merge
	// +patchMergeKey=name
	// +k8s:validation:maxItems=32
	// +optional
	ResourceClaimsPerNode []NodeResourceClaim `json:"resourceClaimsPerNode,omitempty" patchStrategy:"merge" patchMergeKey:"name"`

	// numProcPerNode is the number of processes on each node; for MPI, the slots.
	// Unset, Torch runs one for each GPU, or without GPUs one for each CPU.
	// +k8s:validation:minimum=1
	// +optional
	NumProcPerNode *int32 `json:"numProcPerNode,omitempty"`
}

// NodeResourceClaim gives every node a claim made from a template.
type NodeResourceClaim struct {
	// name is the claim's name in the pod. It replaces a claim of that name from
	// the runtime.
	// +k8s:validation:minLength=1
	// +k8s:validation:maxLength=63
	// +required
	Name string `json:"name"`

	// resourceClaimTemplateName names a ResourceClaimTemplate in the job's
	// namespace.
	// +k8s:validation:minLength=1
	// +k8s:validation:maxLength=253
	// +required
	ResourceClaimTemplateName string `json:"resourceClaimTemplateName"`
}
