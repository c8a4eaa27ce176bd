package render

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

const (
	volcanoQueueAnnotation = "scheduling.volcano.sh/queue-name"
	volcanoGroupAnnotation = "scheduling.k8s.io/group-name"
)

// volcano makes the nodes a gang for the Volcano scheduler.
func volcano(d *draft) {
	policy := d.runtime.PodGroupPolicy
	if policy == nil || policy.Volcano == nil {
		return
	}
	members := d.addPodGroup(VolcanoPodGroups)
	group := d.plan.PodGroup
	for _, job := range members {
		metav1.SetMetaDataAnnotation(&job.Template.Spec.Template.ObjectMeta, volcanoGroupAnnotation, group.Name)
	}
	group.Spec.Queue = d.volcanoQueue()
	for i := range d.jobs() {
		pod := &d.jobs()[i].Template.Spec.Template
		group.Spec.PriorityClassName = cmp.Or(pod.Spec.PriorityClassName, group.Spec.PriorityClassName)
		// Volcano gives a pod outside the gang a group of its own, in the queue that the pod names.
		if group.Spec.Queue != "" && !metav1.HasAnnotation(pod.ObjectMeta, volcanoGroupAnnotation) && !metav1.HasAnnotation(pod.ObjectMeta, volcanoQueueAnnotation) {
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, volcanoQueueAnnotation, group.Spec.Queue)
		}
	}
	if topology := policy.Volcano.NetworkTopology; topology != nil {
		group.Spec.NetworkTopology = &PodGroupTopology{Mode: topology.Mode, HighestTierAllowed: ptr.Deref(topology.HighestTierAllowed, 1)}
	}
}

func (d *draft) volcanoQueue() string {
	queue, named := d.plan.JobSet.Annotations[volcanoQueueAnnotation]
	if !named || queue != "" {
		return queue
	}
	for i, patch := range slices.Backward(d.job.Spec.Patches) {
		if patch.Metadata != nil && metav1.HasAnnotation(*patch.Metadata, volcanoQueueAnnotation) {
			d.refuse(field.Required(d.settings.Paths.Metadata(i).Child("annotations").Key(volcanoQueueAnnotation), "name a Volcano queue, or leave the annotation out"))
			return ""
		}
	}
	d.refuseRuntime("its annotation " + volcanoQueueAnnotation + " is empty; name a Volcano queue there or in a patch")
	return ""
}
