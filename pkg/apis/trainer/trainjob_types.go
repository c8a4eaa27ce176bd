package trainer

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// TrainJob is one training run.
type TrainJob struct {
	metav1.TypeMeta
	metav1.ObjectMeta

	Spec   TrainJobSpec
	Status TrainJobStatus
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// TrainJobList is a list of jobs.
type TrainJobList struct {
	metav1.TypeMeta
	metav1.ListMeta

	Items []TrainJob
}

// Values of TrainJobSpec.ManagedBy.
const (
	ManagedByController = GroupName + "/trainjob-controller"
	ManagedByMultiKueue = "kueue.x-k8s.io/multikueue"
)

// TrainJobSpec is what the user asks for.
type TrainJobSpec struct {
	RuntimeRef              RuntimeRef
	Initializer             *Initializer
	Trainer                 *Trainer
	Patches                 []Patch
	Suspend                 *bool
	ActiveDeadlineSeconds   *int64
	TTLSecondsAfterFinished *int32
	ManagedBy               string
}

// Suspended reports whether the job is asked not to run.
func (s *TrainJobSpec) Suspended() bool {
	return s.Suspend != nil && *s.Suspend
}

// RuntimeRef names the runtime that a job starts from.
type RuntimeRef struct {
	Name     string
	APIGroup string
	Kind     string
}

// Initializer configures the steps that fetch data before training.
type Initializer struct {
	Dataset *InitializerSource
	Model   *InitializerSource
}

// InitializerSource tells one initializer what to fetch.
type InitializerSource struct {
	StorageURI *string
	Env        []corev1.EnvVar
	SecretRef  *corev1.LocalObjectReference
}

// Trainer overrides the runtime's training step.
type Trainer struct {
	Image                 *string
	Command               []string
	Args                  []string
	Env                   []corev1.EnvVar
	NumNodes              *int32
	ResourcesPerNode      *corev1.ResourceRequirements
	ResourceClaimsPerNode []NodeResourceClaim
	NumProcPerNode        *int32
}

// NodeResourceClaim gives every node a claim made from a template.
type NodeResourceClaim struct {
	Name                      string
	ResourceClaimTemplateName string
}

// TrainJobPhase sums up a job's state in one word.
type TrainJobPhase string

// The phases of a job.
const (
	PhasePending   TrainJobPhase = "Pending"
	PhaseRunning   TrainJobPhase = "Running"
	PhaseSuspended TrainJobPhase = "Suspended"
	PhaseComplete  TrainJobPhase = "Complete"
	PhaseFailed    TrainJobPhase = "Failed"
)

// Condition types that Kubeflow Trainer's clients know.
const (
	ConditionSuspended = "Suspended"
	ConditionComplete  = "Complete"
	ConditionFailed    = "Failed"
)

// ConditionBlocked says why a job's children cannot be written. It is only ever
// true, and is removed when the cause is mended.
const ConditionBlocked = "Blocked"

// TrainJobStatus is what has become of a job.
type TrainJobStatus struct {
	Phase              TrainJobPhase
	ObservedGeneration int64
	StartTime          *metav1.Time
	CompletionTime     *metav1.Time
	Conditions         []metav1.Condition
	JobsStatus         []JobStatus
	TrainerStatus      *TrainerStatus
}

// JobStatus counts the Jobs, not the pods, of one replicated job.
type JobStatus struct {
	Name      string
	Ready     int32
	Succeeded int32
	Failed    int32
	Active    int32
	Suspended int32
}

// TrainerStatus is the training code's latest report.
type TrainerStatus struct {
	ProgressPercentage        *int32
	EstimatedRemainingSeconds *int32
	Metrics                   []Metric
	LastUpdatedTime           metav1.Time
}

// Metric is one reported figure.
type Metric struct {
	Name  string
	Value string
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// TrainJobRender is what a job becomes.
type TrainJobRender struct {
	metav1.TypeMeta
	metav1.ObjectMeta

	// Objects hold JSON in Raw.
	Objects  []runtime.RawExtension
	Warnings []string
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// TrainJobProgress is a report from a job's own pod.
type TrainJobProgress struct {
	metav1.TypeMeta

	TrainerStatus *TrainerStatus
}
