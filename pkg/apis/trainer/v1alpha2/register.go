package v1alpha2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// SchemeGroupVersion names this version.
var SchemeGroupVersion = schema.GroupVersion{Group: trainer.GroupName, Version: "v1alpha2"}

var (
	localSchemeBuilder = runtime.NewSchemeBuilder(addKnownTypes, RegisterDefaults)

	// AddToScheme registers this version's types, defaults and conversions.
	AddToScheme = localSchemeBuilder.AddToScheme
)

// Resource qualifies a resource with this group.
func Resource(resource string) schema.GroupResource {
	return trainer.Resource(resource)
}

func addKnownTypes(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(SchemeGroupVersion,
		&TrainJob{}, &TrainJobList{}, &TrainJobRender{}, &TrainJobProgress{},
		&TrainingRuntime{}, &TrainingRuntimeList{},
		&ClusterTrainingRuntime{}, &ClusterTrainingRuntimeList{},
	)
	metav1.AddToGroupVersion(scheme, SchemeGroupVersion)
	return nil
}
