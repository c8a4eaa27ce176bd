package template

import (
	batchv1 "k8s.io/api/batch/v1"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
)

// JobSetSpec is the spec of the JobSet that a job starts from.
type JobSetSpec struct {
	// replicatedJobs are the steps of the job. The label
	// trainer.kubeflow.org/trainjob-ancestor-step on a step's template makes it
	// the trainer or an initializer.
	// +listType=map
	// +listMapKey=name
	// +patchStrategy=merge
	// +patchMergeKey=name
	// +k8s:validation:minItems=1
	// +required
	ReplicatedJobs []ReplicatedJob `json:"replicatedJobs,omitempty" patchStrategy:"merge" patchMergeKey:"name"`

	// network sets how the pods find each other by name.
	// +optional
	Network *jobsetv1alpha2.Network `json:"network,omitempty"`

	// successPolicy says which steps must succeed. By default all must.
	// +optional
	SuccessPolicy *jobsetv1alpha2.SuccessPolicy `json:"successPolicy,omitempty"`

	// failurePolicy says what follows a failed step. By default the job fails.
	// +optional
	FailurePolicy *jobsetv1alpha2.FailurePolicy `json:"failurePolicy,omitempty"`

	// startupPolicy says whether the steps start together or one after another.
	// +optional
	StartupPolicy *jobsetv1alpha2.StartupPolicy `json:"startupPolicy,omitempty"`

	// suspend has no effect here: each TrainJob's own suspend replaces it.
	// +optional
	Suspend *bool `json:"suspend,omitempty"`

	// coordinator picks one pod, whose address JobSet then puts on all the others.
	// +optional
	Coordinator *jobsetv1alpha2.Coordinator `json:"coordinator,omitempty"`

	// managedBy names a controller that runs the JobSet in place of JobSet's own.
	// +optional
	ManagedBy *string `json:"managedBy,omitempty"`

	// ttlSecondsAfterFinished removes the finished JobSet and its pods after this
	// long. The TrainJob and its status stay.
	// +k8s:validation:minimum=0
	// +optional
	TTLSecondsAfterFinished *int32 `json:"ttlSecondsAfterFinished,omitempty"`

	// volumeClaimPolicies are volume claims that JobSet makes for each job.
	// +listType=atomic
	// +k8s:validation:maxItems=50
	// +optional
	VolumeClaimPolicies []jobsetv1alpha2.VolumeClaimPolicy `json:"volumeClaimPolicies,omitempty"`
}

// ReplicatedJob is one step: a number of Jobs made from one template.
type ReplicatedJob struct {
	// name identifies the step, and is part of its pods' names.
	// +k8s:validation:minLength=1
	// +k8s:validation:maxLength=20
	// +required
	Name string `json:"name"`

	// groupName puts the step in a group whose Jobs are numbered together.
	// +default="default"
	// +optional
	GroupName string `json:"groupName,omitempty"`

	// template describes each of the step's Jobs.
	// +required
	Template batchv1.JobTemplateSpec `json:"template"`

	// replicas is the number of Jobs.
	// +default=1
	// +k8s:validation:minimum=1
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// dependsOn holds the step back until earlier steps are ready or complete.
	// +listType=map
	// +listMapKey=name
	// +patchStrategy=merge
	// +patchMergeKey=name
	// +k8s:validation:maxItems=5
	// +optional
	DependsOn []jobsetv1alpha2.DependsOn `json:"dependsOn,omitempty" patchStrategy:"merge" patchMergeKey:"name"`
}
