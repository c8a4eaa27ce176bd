package render

import (
	"cmp"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
)

// rendezvousPort is where the first node waits for the others.
const rendezvousPort = 29500

// hostPrefix, followed by a pod's index, is its host name in the job's first replica.
func (d *draft) hostPrefix(job *jobsetv1alpha2.ReplicatedJob) string {
	return d.job.Name + "-" + job.Name + "-0-"
}

func (d *draft) hostname(job *jobsetv1alpha2.ReplicatedJob, pod int64) string {
	return d.hostPrefix(job) + strconv.FormatInt(pod, 10)
}

func (d *draft) subdomain() string {
	if network := d.plan.JobSet.Spec.Network; network != nil && network.Subdomain != "" {
		return network.Subdomain
	}
	return d.job.Name
}

// podDomain is the DNS domain of the job's pods, in full.
func (d *draft) podDomain() string {
	return d.subdomain() + "." + d.job.Namespace + ".svc.cluster.local"
}

// address is the name by which other pods of the namespace reach a pod.
func (d *draft) address(job *jobsetv1alpha2.ReplicatedJob, pod int64) string {
	return d.hostname(job, pod) + "." + d.subdomain()
}

func (d *draft) rendezvousEndpoint() string {
	return d.address(d.workers, 0) + ":" + strconv.Itoa(rendezvousPort)
}

// expectAddresses warns if the workers will lack the names and indexes that
// their framework is given. They may still meet by means of their own.
func (d *draft) expectAddresses(framework string) {
	if network := d.plan.JobSet.Spec.Network; network != nil && !ptr.Deref(network.EnableDNSHostnames, true) {
		d.warn(runtimeRefField, "network.enableDNSHostnames is false, so the host names given to %s will not resolve", framework)
	}
	if d.workers != nil && ptr.Deref(d.workers.Template.Spec.CompletionMode, batchv1.IndexedCompletion) != batchv1.IndexedCompletion {
		d.warn(runtimeRefField, "job %q is not Indexed, so its pods lack the ranks and host names that %s needs", d.workers.Name, framework)
	}
	for _, job := range []*jobsetv1alpha2.ReplicatedJob{d.launcher, d.workers} {
		if job != nil && !usesClusterDNS(podOf(job)) {
			d.warn(runtimeRefField, "job %q uses its node's DNS, so the host names given to %s will not resolve; set dnsPolicy: ClusterFirstWithHostNet", job.Name, framework)
		}
	}
}

// usesClusterDNS trusts a pod that names its own servers.
func usesClusterDNS(pod *corev1.PodSpec) bool {
	if cmp.Or(pod.DNSPolicy, corev1.DNSClusterFirst) == corev1.DNSClusterFirst {
		return !pod.HostNetwork
	}
	return pod.DNSPolicy != corev1.DNSDefault
}

// openRendezvousPort keeps an entry that is already there, whose name a probe may use.
func openRendezvousPort(c *corev1.Container) {
	if !slices.ContainsFunc(c.Ports, func(p corev1.ContainerPort) bool {
		return p.ContainerPort == rendezvousPort && (p.Protocol == "" || p.Protocol == corev1.ProtocolTCP)
	}) {
		c.Ports = append(c.Ports, corev1.ContainerPort{ContainerPort: rendezvousPort, Protocol: corev1.ProtocolTCP})
	}
}
