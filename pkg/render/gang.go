package render

import (
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	podresources "k8s.io/component-helpers/resource"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
)

// addPodGroup sizes the job's gang, and returns the jobs whose pods must join it.
func (d *draft) addPodGroup(resource schema.GroupVersionResource) []*jobsetv1alpha2.ReplicatedJob {
	group := &PodGroup{
		TypeMeta:   metav1.TypeMeta{APIVersion: resource.GroupVersion().String(), Kind: "PodGroup"},
		ObjectMeta: d.childMeta(""),
		Spec:       PodGroupSpec{MinResources: corev1.ResourceList{}},
	}
	d.plan.PodGroup = group
	members := d.gangMembers()
	for _, job := range members {
		pods := replicasOf(job) * int64(min(*job.Template.Spec.Parallelism, *job.Template.Spec.Completions))
		if pods > int64(math.MaxInt32-group.Spec.MinMember) {
			d.refuseRuntime(fmt.Sprintf("its jobs have more than the %d pods that a PodGroup can count", math.MaxInt32))
			return nil
		}
		group.Spec.MinMember += int32(pods)
		for name, quantity := range effectiveRequests(podOf(job)) {
			quantity.Mul(pods)
			total := group.Spec.MinResources[name]
			total.Add(quantity)
			group.Spec.MinResources[name] = total
		}
	}
	if d.launcherIsNode && !slices.Contains(members, d.launcher) {
		d.warn(runtimeRefField, "the launcher is a node but does not start with the workers, so the gang holds no room for it")
	}
	return members
}

// gangMembers are the jobs that start no later than the nodes without being
// waited for by them. Any other member would deadlock the gang: its pods cannot
// exist, or cannot run, until another member's have run.
func (d *draft) gangMembers() []*jobsetv1alpha2.ReplicatedJob {
	if d.main == nil {
		return nil
	}
	if policy := d.plan.JobSet.Spec.StartupPolicy; policy != nil && policy.StartupPolicyOrder == jobsetv1alpha2.InOrder {
		return []*jobsetv1alpha2.ReplicatedJob{d.main}
	}
	// A job depends only on earlier ones, so one pass backwards finds all that the nodes wait for.
	jobs, awaited, completed := d.jobs(), sets.New[string](), sets.New[string]()
	for i := len(jobs) - 1; i >= 0; i-- {
		if &jobs[i] == d.main || awaited.Has(jobs[i].Name) {
			for _, dependency := range jobs[i].DependsOn {
				awaited.Insert(dependency.Name)
				if dependency.Status == jobsetv1alpha2.DependencyComplete {
					completed.Insert(dependency.Name)
				}
			}
		}
	}
	// A step that is meant to end early is not run again on resume, and the gang would wait for its pods.
	endsEarly := sets.New[string]()
	for i := range jobs {
		for _, dependency := range jobs[i].DependsOn {
			if dependency.Status == jobsetv1alpha2.DependencyComplete && dependency.Name != d.main.Name {
				endsEarly.Insert(dependency.Name)
			}
		}
	}
	var members []*jobsetv1alpha2.ReplicatedJob
	for i := range jobs {
		job := &jobs[i]
		later := slices.ContainsFunc(job.DependsOn, func(on jobsetv1alpha2.DependsOn) bool {
			return !awaited.Has(on.Name) || on.Status == jobsetv1alpha2.DependencyComplete && !completed.Has(on.Name)
		})
		if !later && !awaited.Has(job.Name) && !endsEarly.Has(job.Name) && *job.Template.Spec.Parallelism > 0 {
			members = append(members, job)
		}
	}
	return members
}

// effectiveRequests is what the scheduler will reserve for the pod, once the
// API server has taken each limit without a request as the request.
func effectiveRequests(spec *corev1.PodSpec) corev1.ResourceList {
	requestsOnly := func(containers []corev1.Container) []corev1.Container {
		slim := make([]corev1.Container, len(containers))
		for i := range containers {
			c := &containers[i]
			slim[i].RestartPolicy = c.RestartPolicy
			slim[i].Resources.Requests = clampQuantities(mergeMaps(c.Resources.Limits, c.Resources.Requests))
		}
		return slim
	}
	requests := podresources.PodRequests(&corev1.Pod{Spec: corev1.PodSpec{
		InitContainers: requestsOnly(spec.InitContainers),
		Containers:     requestsOnly(spec.Containers),
	}}, podresources.PodResourcesOptions{})
	if whole := spec.Resources; whole != nil {
		requests = mergeMaps(mergeMaps(whole.Limits, requests), whole.Requests)
	}
	return clampQuantities(requests)
}

func clampQuantities(list corev1.ResourceList) corev1.ResourceList {
	clamped := make(corev1.ResourceList, len(list))
	for name, quantity := range list {
		clamped[name] = clampQuantity(quantity, math.MaxInt64)
	}
	return clamped
}
