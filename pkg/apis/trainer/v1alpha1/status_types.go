package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// TrainJobPhase sums up a job's state in one word.
// +enum
type TrainJobPhase string

const (
	// PhasePending means that the job waits for its pods.
	PhasePending TrainJobPhase = "Pending"
	// PhaseRunning means that pods of the job are up.
	PhaseRunning TrainJobPhase = "Running"
	// PhaseSuspended means that the job is asked not to run.
	PhaseSuspended TrainJobPhase = "Suspended"
	// PhaseComplete means that the job has succeeded. It is final.
	PhaseComplete TrainJobPhase = "Complete"
	// PhaseFailed means that the job has failed. It is final.
	PhaseFailed TrainJobPhase = "Failed"
)

// TrainJobStatus is what has become of a job.
type TrainJobStatus struct {
	// phase sums up the state. The server derives it on every write.
	// +optional
	Phase TrainJobPhase `json:"phase,omitempty"`

	// observedGeneration is the latest generation that the controller has acted
	// on.
	// +k8s:validation:minimum=0
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// startTime is when the job was created unsuspended or last resumed. The
	// deadline counts from it.
	// +optional
	StartTime *metav1.Time `json:"startTime,omitempty"`

	// completionTime is when the job completed or failed.
	// +optional
	CompletionTime *metav1.Time `json:"completionTime,omitempty"`

	// conditions are Suspended, Complete and Failed, and any trouble that holds
	// the job up. A healthy job that was never suspended has none.
	// +listType=map
	// +listMapKey=type
	// +patchStrategy=merge
	// +patchMergeKey=type
	// +k8s:validation:maxItems=8
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty" patchStrategy:"merge" patchMergeKey:"type"`

	// jobsStatus counts the Jobs of each step.
	// +listType=map
	// +listMapKey=name
	// +patchStrategy=merge
	// +patchMergeKey=name
	// +k8s:validation:maxItems=100
	// +optional
	JobsStatus []JobStatus `json:"jobsStatus,omitempty" patchStrategy:"merge" patchMergeKey:"name"`

	// trainerStatus is the training code's latest progress report.
	// +optional
	TrainerStatus *TrainerStatus `json:"trainerStatus,omitempty"`
}

// JobStatus counts the Jobs, not the pods, of one step.
type JobStatus struct {
	// name is the replicated job's name.
	// +k8s:validation:minLength=1
	// +k8s:validation:maxLength=253
	// +required
	Name string `json:"name"`

	// ready counts Jobs whose pods are all ready or done.
	// +k8s:validation:minimum=0
	// +required
	Ready int32 `json:"ready"`

	// succeeded counts Jobs that have completed.
	// +k8s:validation:minimum=0
	// +required
	Succeeded int32 `json:"succeeded"`

	// failed counts Jobs that have failed.
	// +k8s:validation:minimum=0
	// +required
	Failed int32 `json:"failed"`

	// active counts Jobs with a pod that is pending or running.
	// +k8s:validation:minimum=0
	// +required
	Active int32 `json:"active"`

	// suspended counts Jobs that are suspended.
	// +k8s:validation:minimum=0
	// +required
	Suspended int32 `json:"suspended"`
}

// TrainerStatus is a progress report from the training code.
type TrainerStatus struct {
	// progressPercentage is how much of the work is done.
	// +k8s:validation:minimum=0
	// +k8s:validation:maximum=100
	// +optional
	ProgressPercentage *int32 `json:"progressPercentage,omitempty"`

	// estimatedRemainingSeconds is the time left, as of lastUpdatedTime.
	// +k8s:validation:minimum=0
	// +optional
	EstimatedRemainingSeconds *int32 `json:"estimatedRemainingSeconds,omitempty"`

	// metrics are figures such as the loss.
	// +listType=atomic
	// +k8s:validation:maxItems=256
	// +optional
	Metrics []Metric `json:"metrics,omitempty"`

	// lastUpdatedTime is when the report was made.
	// +required
	LastUpdatedTime metav1.Time `json:"lastUpdatedTime,omitzero"`
}

// Metric is one reported figure.
type Metric struct {
	// name says what was measured.
	// +k8s:validation:minLength=1
	// +k8s:validation:maxLength=64
	// +required
	Name string `json:"name"`

	// value is the figure, as text.
	// +k8s:validation:minLength=1
	// +k8s:validation:maxLength=64
	// +required
	Value string `json:"value"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// TrainJobProgress is the body that a job's pods post to its progress
// subresource.
type TrainJobProgress struct {
	metav1.TypeMeta `json:",inline"`

	// trainerStatus replaces the job's status.trainerStatus. Without it nothing
	// changes.
	// +optional
	TrainerStatus *TrainerStatus `json:"trainerStatus,omitempty"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// TrainJobRender is what a job becomes, as its render subresource shows it.
type TrainJobRender struct {
	metav1.TypeMeta `json:",inline"`

	// metadata names the job.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// objects are the JobSet and then its companions. Secrets have no data.
	// +listType=atomic
	// +optional
	Objects []runtime.RawExtension `json:"objects,omitempty"`

	// warnings say what is doubtful about the job.
	// +listType=atomic
	// +optional
	Warnings []string `json:"warnings,omitempty"`
}
