package render

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// The resources of the two gang schedulers.
var (
	CoschedulingPodGroups = schema.GroupVersionResource{Group: "scheduling.x-k8s.io", Version: "v1alpha1", Resource: "podgroups"}
	VolcanoPodGroups      = schema.GroupVersionResource{Group: "scheduling.volcano.sh", Version: "v1beta1", Resource: "podgroups"}
)

// PodGroup is the part of either scheduler's PodGroup that we write, which
// spares us both projects' modules.
type PodGroup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec PodGroupSpec `json:"spec"`
}

// PodGroupSpec says what must be free before any of the gang is scheduled.
type PodGroupSpec struct {
	MinMember    int32               `json:"minMember"`
	MinResources corev1.ResourceList `json:"minResources,omitempty"`

	// Coscheduling's.
	ScheduleTimeoutSeconds *int32 `json:"scheduleTimeoutSeconds,omitempty"`

	// Volcano's.
	Queue             string            `json:"queue,omitempty"`
	PriorityClassName string            `json:"priorityClassName,omitempty"`
	NetworkTopology   *PodGroupTopology `json:"networkTopology,omitempty"`
}

// PodGroupTopology keeps a Volcano gang close together.
type PodGroupTopology struct {
	Mode               trainer.NetworkTopologyMode `json:"mode"`
	HighestTierAllowed int64                       `json:"highestTierAllowed"`
}

// Resource is CoschedulingPodGroups or VolcanoPodGroups.
func (g *PodGroup) Resource() schema.GroupVersionResource {
	return g.GroupVersionKind().GroupVersion().WithResource("podgroups")
}

// DeepCopyObject implements runtime.Object.
func (g *PodGroup) DeepCopyObject() runtime.Object {
	out := *g
	g.DeepCopyInto(&out.ObjectMeta)
	out.Spec.MinResources = g.Spec.MinResources.DeepCopy()
	if timeout := g.Spec.ScheduleTimeoutSeconds; timeout != nil {
		out.Spec.ScheduleTimeoutSeconds = new(*timeout)
	}
	if topology := g.Spec.NetworkTopology; topology != nil {
		out.Spec.NetworkTopology = new(*topology)
	}
	return &out
}
