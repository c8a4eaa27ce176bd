package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/template"
)

// +genclient
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// TrainingRuntime is a blueprint for the jobs of one namespace.
type TrainingRuntime struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is the standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec is the blueprint. Changing it does not touch existing jobs.
	// +required
	Spec TrainingRuntimeSpec `json:"spec,omitzero"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// TrainingRuntimeList is a list of namespaced runtimes.
type TrainingRuntimeList struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is the standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	// items are the namespaced runtimes.
	Items []TrainingRuntime `json:"items"`
}

// +genclient
// +genclient:nonNamespaced
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// ClusterTrainingRuntime is a blueprint for the jobs of every namespace.
type ClusterTrainingRuntime struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is the standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec is the blueprint. Changing it does not touch existing jobs.
	// +required
	Spec TrainingRuntimeSpec `json:"spec,omitzero"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// ClusterTrainingRuntimeList is a list of cluster runtimes.
type ClusterTrainingRuntimeList struct {
	metav1.TypeMeta `json:",inline"`

	// metadata is the standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	// items are the cluster runtimes.
	Items []ClusterTrainingRuntime `json:"items"`
}

// TrainingRuntimeSpec is a blueprint for jobs.
type TrainingRuntimeSpec struct {
	// mlPolicy chooses the framework to set up, and the default number of nodes.
	// +optional
	MLPolicy *MLPolicy `json:"mlPolicy,omitempty"`

	// podGroupPolicy chooses a gang scheduler, so that a job's pods start together
	// or not at all.
	// +optional
	PodGroupPolicy *PodGroupPolicy `json:"podGroupPolicy,omitempty"`

	// ttlSecondsAfterFinished deletes a job this long after it completes or fails,
	// unless the job has a value of its own.
	// +k8s:validation:minimum=0
	// +optional
	TTLSecondsAfterFinished *int32 `json:"ttlSecondsAfterFinished,omitempty"`

	// template is the JobSet that each job starts from.
	// +required
	Template JobSetTemplateSpec `json:"template,omitzero"`
}

// JobSetTemplateSpec describes a JobSet.
type JobSetTemplateSpec struct {
	// metadata holds the JobSet's labels and annotations.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// spec is the JobSet's spec.
	// +required
	Spec template.JobSetSpec `json:"spec,omitzero"`
}

// MLPolicy chooses at most one framework.
type MLPolicy struct {
	// numNodes is the number of nodes for a job that gives none. Unset, it is 1.
	// +k8s:validation:minimum=1
	// +k8s:validation:maximum=100000
	// +optional
	NumNodes *int32 `json:"numNodes,omitempty"`

	// torch sets up torchrun or TorchTune.
	// +optional
	Torch *TorchPolicy `json:"torch,omitempty"`

	// mpi sets up mpirun.
	// +optional
	MPI *MPIPolicy `json:"mpi,omitempty"`

	// jax sets up jax.distributed.
	// +optional
	JAX *JAXPolicy `json:"jax,omitempty"`

	// xgboost sets up XGBoost's collective.
	// +optional
	XGBoost *XGBoostPolicy `json:"xgboost,omitempty"`

	// flux sets up a Flux instance.
	// +optional
	Flux *FluxPolicy `json:"flux,omitempty"`
}

// TorchPolicy sets up torchrun. The number of processes is the job's to give,
// in spec.trainer.numProcPerNode.
type TorchPolicy struct {
	// envInjection gives the PET_ variables to further containers.
	// +optional
	EnvInjection *EnvInjection `json:"envInjection,omitempty"`
}

// EnvInjection gives Torch's variables to further containers.
type EnvInjection struct {
	// targets are the containers, by replicated job.
	// +listType=map
	// +listMapKey=jobName
	// +patchStrategy=merge
	// +patchMergeKey=jobName
	// +k8s:validation:maxItems=16
	// +optional
	Targets []EnvInjectionTarget `json:"targets,omitempty" patchStrategy:"merge" patchMergeKey:"jobName"`
}

// EnvInjectionTarget names containers of one replicated job.
type EnvInjectionTarget struct {
	// jobName names the replicated job.
	// +k8s:validation:minLength=1
	// +k8s:validation:maxLength=253
	// +required
	JobName string `json:"jobName"`

	// containerNames name containers or init containers other than node.
	// +listType=set
	// +k8s:validation:minItems=1
	// +k8s:validation:maxItems=8
	// +k8s:validation:items:maxLength=63
	// +required
	ContainerNames []string `json:"containerNames"`
}

// MPIImplementation decides the hostfile's format and the launcher's
// variables.
// +enum
type MPIImplementation string

const (
	// MPIImplementationOpenMPI is Open MPI 4 or 5.
	MPIImplementationOpenMPI MPIImplementation = "OpenMPI"
	// MPIImplementationMPICH is MPICH with its Hydra launcher.
	MPIImplementationMPICH MPIImplementation = "MPICH"
	// MPIImplementationIntel is Intel MPI.
	MPIImplementationIntel MPIImplementation = "Intel"
)

// MPIPolicy sets up mpirun, on the replicated jobs named launcher and node.
type MPIPolicy struct {
	// numProcPerNode is the slots on each node for a job that gives none. At 1, a
	// node with several GPUs gets a slot for each.
	// +default=1
	// +k8s:validation:minimum=1
	// +optional
	NumProcPerNode *int32 `json:"numProcPerNode,omitempty"`

	// mpiImplementation is the MPI in the image.
	// +default="OpenMPI"
	// +optional
	MPIImplementation MPIImplementation `json:"mpiImplementation,omitempty"`

	// sshAuthMountPath is where the job's SSH keys are mounted.
	// +default="/root/.ssh"
	// +k8s:validation:maxLength=4096
	// +optional
	SSHAuthMountPath string `json:"sshAuthMountPath,omitempty"`

	// runLauncherAsNode makes the launcher one of the nodes that train.
	// +default=false
	// +optional
	RunLauncherAsNode *bool `json:"runLauncherAsNode,omitempty"`
}

// JAXPolicy sets up jax.distributed. It has no settings.
type JAXPolicy struct{}

// XGBoostPolicy sets up XGBoost's collective. It has no settings.
type XGBoostPolicy struct{}

// FluxPolicy sets up a Flux instance.
type FluxPolicy struct {
	// numProcPerNode is the tasks on each node for a job that gives none.
	// +default=1
	// +k8s:validation:minimum=1
	// +optional
	NumProcPerNode *int32 `json:"numProcPerNode,omitempty"`
}

// PodGroupPolicy chooses at most one gang scheduler.
type PodGroupPolicy struct {
	// coscheduling uses the coscheduling plugin of scheduler-plugins.
	// +optional
	Coscheduling *CoschedulingPolicy `json:"coscheduling,omitempty"`

	// volcano uses Volcano.
	// +optional
	Volcano *VolcanoPolicy `json:"volcano,omitempty"`
}

// CoschedulingPolicy configures coscheduling's PodGroup.
type CoschedulingPolicy struct {
	// scheduleTimeoutSeconds is how long placed pods wait for the rest of their
	// gang.
	// +default=60
	// +k8s:validation:minimum=0
	// +optional
	ScheduleTimeoutSeconds *int32 `json:"scheduleTimeoutSeconds,omitempty"`
}

// VolcanoPolicy configures Volcano's PodGroup.
type VolcanoPolicy struct {
	// networkTopology keeps the gang close together in the network.
	// +optional
	NetworkTopology *NetworkTopology `json:"networkTopology,omitempty"`
}

// NetworkTopologyMode says whether the tier limit binds.
// +enum
type NetworkTopologyMode string

const (
	// NetworkTopologyHard keeps the job waiting until it fits within the tier.
	NetworkTopologyHard NetworkTopologyMode = "hard"
	// NetworkTopologySoft prefers the tier, but runs the job anyway.
	NetworkTopologySoft NetworkTopologyMode = "soft"
)

// NetworkTopology keeps a gang close together.
type NetworkTopology struct {
	// mode says whether highestTierAllowed binds.
	// +default="hard"
	// +optional
	Mode NetworkTopologyMode `json:"mode,omitempty"`

	// highestTierAllowed is the highest network tier that the gang may span.
	// +default=1
	// +optional
	HighestTierAllowed *int64 `json:"highestTierAllowed,omitempty"`
}
