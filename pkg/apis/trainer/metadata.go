package trainer

import (
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Annotations on a TrainJob that only the server writes.
const (
	// RuntimeRevisionAnnotation names the pinned copy of the job's runtime.
	RuntimeRevisionAnnotation = GroupName + "/runtime-revision"
	// TemplateGenerationAnnotation is the generation at which something that
	// rendering reads last changed. It is absent until the first such change.
	TemplateGenerationAnnotation = GroupName + "/template-generation"
)

// Marks on a job's children.
const (
	// JobUIDLabel carries the UID of the owning job, for informers to select on.
	JobUIDLabel = GroupName + "/trainjob-uid"
	// JobGenerationAnnotation is the job's generation when the controller last
	// wrote a JobSet's spec. Comparing generations, not rendered output, keeps a
	// new release of this server from finding a running JobSet outdated.
	JobGenerationAnnotation = GroupName + "/trainjob-generation"
	// DeadlineAnnotation is the job's activeDeadlineSeconds, or 0 once that has
	// been removed. With it a restore cannot bring back a deadline that would
	// stop the JobSet.
	DeadlineAnnotation = GroupName + "/active-deadline-seconds"
)

// Labels on a runtime.
const (
	// FrameworkLabel names the runtime's framework for the Python SDK.
	FrameworkLabel = GroupName + "/framework"
	// SupportLabel set to "deprecated" warns those who use the runtime.
	SupportLabel = GroupName + "/support"
)

// StepLabel gives a replicated job one of the roles below. It goes on the job's template.
const StepLabel = GroupName + "/trainjob-ancestor-step"

// Values of StepLabel. An initializer's container is named after its step.
const (
	TrainerStep            = "trainer"
	DatasetInitializerStep = "dataset-initializer"
	ModelInitializerStep   = "model-initializer"
)

// NodeContainer is the name of the container that trains.
const NodeContainer = "node"

// OwnerKind is what owner references to a job name, whichever version created
// it: Kueue matches on exactly this.
var OwnerKind = schema.GroupVersionKind{Group: GroupName, Version: "v1alpha1", Kind: TrainJobKind}

// ControllerRef makes job the controller of the object that carries the result.
func ControllerRef(job metav1.Object) metav1.OwnerReference {
	return *metav1.NewControllerRef(job, OwnerKind)
}

// NumberIn reads one of our numeric annotations. It is nil if that is absent or no number.
func NumberIn(annotations map[string]string, key string) *int64 {
	value, isSet := annotations[key]
	if !isSet {
		return nil
	}
	number, err := strconv.ParseInt(value, 10, 64)
	if err != nil {
		return nil
	}
	return &number
}
