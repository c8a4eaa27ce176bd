package trainer

import (
	"math"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
)

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// TrainingRuntime is a blueprint for the jobs of one namespace.
type TrainingRuntime struct {
	metav1.TypeMeta
	metav1.ObjectMeta

	Spec TrainingRuntimeSpec
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// TrainingRuntimeList is a list of namespaced runtimes.
type TrainingRuntimeList struct {
	metav1.TypeMeta
	metav1.ListMeta

	Items []TrainingRuntime
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// ClusterTrainingRuntime is a blueprint for the jobs of every namespace.
type ClusterTrainingRuntime struct {
	metav1.TypeMeta
	metav1.ObjectMeta

	Spec TrainingRuntimeSpec
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// ClusterTrainingRuntimeList is a list of cluster runtimes.
type ClusterTrainingRuntimeList struct {
	metav1.TypeMeta
	metav1.ListMeta

	Items []ClusterTrainingRuntime
}

// Runtime is a runtime of either kind. The two share one layout, so a pointer
// to a ClusterTrainingRuntime converts with (*Runtime)(clusterRuntime); it is
// the one without a namespace.
type Runtime = TrainingRuntime

// TrainingRuntimeSpec is the blueprint itself.
type TrainingRuntimeSpec struct {
	MLPolicy                *MLPolicy
	PodGroupPolicy          *PodGroupPolicy
	TTLSecondsAfterFinished *int32
	Template                JobSetTemplateSpec
}

// JobSetTemplateSpec is the JobSet that rendering starts from.
type JobSetTemplateSpec struct {
	metav1.ObjectMeta

	Spec jobsetv1alpha2.JobSetSpec
}

// ExplicitZeroReplicas stands for a written "replicas: 0". JobSet's own type
// reads 0 as unset, and running a job that its author switched off would be
// worse than refusing the runtime.
const ExplicitZeroReplicas = math.MinInt32

// MLPolicy chooses at most one framework.
type MLPolicy struct {
	NumNodes *int32
	Torch    *TorchPolicy
	MPI      *MPIPolicy
	JAX      *JAXPolicy
	XGBoost  *XGBoostPolicy
	Flux     *FluxPolicy
}

// TorchPolicy sets up torchrun.
type TorchPolicy struct {
	EnvInjection *EnvInjection
}

// EnvInjection gives Torch's variables to further containers.
type EnvInjection struct {
	Targets []EnvInjectionTarget
}

// EnvInjectionTarget names containers of one replicated job.
type EnvInjectionTarget struct {
	JobName        string
	ContainerNames []string
}

// MPIImplementation decides the hostfile's format and the launcher's variables.
type MPIImplementation string

// The supported implementations. The empty string means OpenMPI.
const (
	MPIImplementationOpenMPI MPIImplementation = "OpenMPI"
	MPIImplementationMPICH   MPIImplementation = "MPICH"
	MPIImplementationIntel   MPIImplementation = "Intel"
)

// MPIPolicy sets up mpirun.
type MPIPolicy struct {
	NumProcPerNode    *int32
	MPIImplementation MPIImplementation
	SSHAuthMountPath  string
	RunLauncherAsNode *bool
}

// JAXPolicy sets up jax.distributed.
type JAXPolicy struct{}

// XGBoostPolicy sets up XGBoost's collective.
type XGBoostPolicy struct{}

// FluxPolicy sets up a Flux instance.
type FluxPolicy struct {
	NumProcPerNode *int32
}

// PodGroupPolicy chooses at most one gang scheduler.
type PodGroupPolicy struct {
	Coscheduling *CoschedulingPolicy
	Volcano      *VolcanoPolicy
}

// CoschedulingPolicy configures the scheduler-plugins PodGroup.
type CoschedulingPolicy struct {
	ScheduleTimeoutSeconds *int32
}

// VolcanoPolicy configures Volcano's PodGroup.
type VolcanoPolicy struct {
	NetworkTopology *NetworkTopology
}

// NetworkTopologyMode says whether the tier limit binds.
type NetworkTopologyMode string

// The modes that Volcano knows.
const (
	NetworkTopologyHard NetworkTopologyMode = "hard"
	NetworkTopologySoft NetworkTopologyMode = "soft"
)

// NetworkTopology keeps a gang close together.
type NetworkTopology struct {
	Mode               NetworkTopologyMode
	HighestTierAllowed *int64
}
