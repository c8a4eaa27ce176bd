package render

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// coscheduling makes the nodes a gang for the scheduler-plugins project's scheduler.
func coscheduling(d *draft) {
	policy := d.runtime.PodGroupPolicy
	if policy == nil || policy.Coscheduling == nil {
		return
	}
	for _, job := range d.addPodGroup(CoschedulingPodGroups) {
		metav1.SetMetaDataLabel(&job.Template.Spec.Template.ObjectMeta, "scheduling.x-k8s.io/pod-group", d.plan.PodGroup.Name)
	}
	d.plan.PodGroup.Spec.ScheduleTimeoutSeconds = new(ptr.Deref(policy.Coscheduling.ScheduleTimeoutSeconds, 60))
}
