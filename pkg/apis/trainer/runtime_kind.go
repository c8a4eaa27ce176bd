package trainer

import "k8s.io/apimachinery/pkg/runtime"

// +k8s:deepcopy-gen=false

// RuntimeKind describes one of the two runtime kinds to code that handles both.
type RuntimeKind struct {
	Name             string
	Singular, Plural string
	Namespaced       bool
	New, NewList     func() runtime.Object
}

// RuntimeKinds lists both.
var RuntimeKinds = []RuntimeKind{
	{
		Name: TrainingRuntimeKind, Singular: "trainingruntime", Plural: "trainingruntimes", Namespaced: true,
		New:     func() runtime.Object { return &TrainingRuntime{} },
		NewList: func() runtime.Object { return &TrainingRuntimeList{} },
	},
	{
		Name: ClusterTrainingRuntimeKind, Singular: "clustertrainingruntime", Plural: "clustertrainingruntimes",
		New:     func() runtime.Object { return &ClusterTrainingRuntime{} },
		NewList: func() runtime.Object { return &ClusterTrainingRuntimeList{} },
	},
}

// AsRuntime views an object of either runtime kind as a Runtime, without a
// copy. It returns nil for any other object.
func AsRuntime(obj runtime.Object) *Runtime {
	if cluster, ok := obj.(*ClusterTrainingRuntime); ok {
		return (*Runtime)(cluster)
	}
	rt, _ := obj.(*Runtime)
	return rt
}

// WithOwnKind undoes AsRuntime.
func WithOwnKind(rt *Runtime) runtime.Object {
	if rt.Namespace == "" {
		return (*ClusterTrainingRuntime)(rt)
	}
	return rt
}
