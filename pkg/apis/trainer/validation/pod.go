package validation

import (
	"math"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/sets"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

const (
	maxNameservers   = 3
	maxSearchDomains = 32

	needsNewHost = "needs Kubernetes 1.35 or later, or a feature gate"
)

// pod checks the pod template of a Job, to which JobSet adds claimVolumes.
func (c *checker) pod(path *field.Path, pod *corev1.PodSpec, claimVolumes sets.Set[string]) {
	c.containers(path, podScope{
		volumes: c.volumes(path.Child("volumes"), pod.Volumes).Union(claimVolumes),
		claims:  c.podClaims(path.Child("resourceClaims"), pod.ResourceClaims),
		spec:    pod,
	})
	for i, volume := range pod.Volumes {
		if claimVolumes.Has(volume.Name) {
			c.invalid(path.Child("volumes").Index(i).Child("name"), volume.Name, "is taken by a volume claim template")
		}
	}
	oneOf(c, path.Child("restartPolicy"), &pod.RestartPolicy, "", corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)
	between(c, path.Child("activeDeadlineSeconds"), pod.ActiveDeadlineSeconds, 1, math.MaxInt32)
	c.optionalFormat(path.Child("serviceAccountName"), pod.ServiceAccountName, content.IsDNS1123Subdomain)
	c.optionalFormat(path.Child("serviceAccount"), pod.DeprecatedServiceAccount, content.IsDNS1123Subdomain)
	uniqueKeys(c, path.Child("imagePullSecrets"), pod.ImagePullSecrets, "name", referenceName)
	c.podSecurityContext(path.Child("securityContext"), pod.SecurityContext, pod)
	for i, gate := range pod.ReadinessGates {
		c.format(path.Child("readinessGates").Index(i).Child("conditionType"), string(gate.ConditionType), content.IsLabelKey)
	}
	c.operatingSystem(path, pod)
	c.podScheduling(path, pod)
	c.podNamespaces(path, pod)
	c.podDNS(path, pod)
}

func referenceName(r *corev1.LocalObjectReference) string { return r.Name }

func (c *checker) containers(path *field.Path, scope podScope) {
	pod, allCountable := scope.spec, true
	regular, init := path.Child("containers"), path.Child("initContainers")
	if len(pod.Containers) == 0 {
		c.add(field.Required(regular, "a pod needs at least one container"))
	}
	names := uniqueKeys(c, regular, pod.Containers, "name", containerName)
	for i := range pod.Containers {
		allCountable = c.container(regular.Index(i), &pod.Containers[i], scope) && allCountable
		c.nonRoot(path, regular.Index(i), pod, &pod.Containers[i])
		if pod.Containers[i].RestartPolicy != nil {
			c.warn(regular.Index(i).Child("restartPolicy"), needsNewHost)
		}
	}
	c.hostPorts(regular, pod)
	uniqueKeys(c, init, pod.InitContainers, "name", containerName)
	for i := range pod.InitContainers {
		container := &pod.InitContainers[i]
		allCountable = c.container(init.Index(i), container, scope) && allCountable
		c.nonRoot(path, init.Index(i), pod, container)
		c.initContainer(init.Index(i), container)
		if names.Has(container.Name) {
			c.add(field.Duplicate(init.Index(i).Child("name"), container.Name))
		}
	}
	if len(pod.EphemeralContainers) > 0 {
		c.forbidden(path.Child("ephemeralContainers"), "may be added only to a running pod")
	}
	if allCountable {
		c.podResources(path, pod)
	}
}

func (c *checker) podScheduling(path *field.Path, pod *corev1.PodSpec) {
	c.labels(path.Child("nodeSelector"), pod.NodeSelector)
	c.affinity(path.Child("affinity"), pod.Affinity)
	c.tolerations(path.Child("tolerations"), pod.Tolerations)
	c.topologySpread(path.Child("topologySpreadConstraints"), pod.TopologySpreadConstraints)
	c.schedulingGates(path.Child("schedulingGates"), pod.SchedulingGates)
	c.optionalFormat(path.Child("nodeName"), pod.NodeName, content.IsDNS1123Subdomain)
	if pod.NodeName != "" && len(pod.SchedulingGates) > 0 {
		c.forbidden(path.Child("schedulingGates"), "may not be set together with nodeName")
	}
	c.optionalFormat(path.Child("priorityClassName"), pod.PriorityClassName, content.IsDNS1123Subdomain)
	oneOf(c, path.Child("preemptionPolicy"), pod.PreemptionPolicy, corev1.PreemptLowerPriority, corev1.PreemptNever)
	if pod.Priority != nil || pod.PreemptionPolicy != nil {
		c.warn(path, "the host refuses pods whose priority or preemptionPolicy differs from their priority class; set only priorityClassName")
	}
	if pod.RuntimeClassName != nil {
		c.objectName(path.Child("runtimeClassName"), *pod.RuntimeClassName)
	} else if len(pod.Overhead) > 0 {
		c.forbidden(path.Child("overhead"), "comes from the class that runtimeClassName names")
	}
}

func (c *checker) podNamespaces(path *field.Path, pod *corev1.PodSpec) {
	if pod.HostPID && ptr.Deref(pod.ShareProcessNamespace, false) {
		c.forbidden(path.Child("shareProcessNamespace"), "may not be set together with hostPID")
	}
	if !ptr.Deref(pod.HostUsers, true) && (pod.HostNetwork || pod.HostPID || pod.HostIPC) {
		c.forbidden(path.Child("hostUsers"), "may not be false together with hostNetwork, hostPID or hostIPC")
	}
}

func (c *checker) podDNS(path *field.Path, pod *corev1.PodSpec) {
	c.optionalFormat(path.Child("hostname"), pod.Hostname, content.IsDNS1123Label)
	c.optionalFormat(path.Child("subdomain"), pod.Subdomain, content.IsDNS1123Label)
	aliases := path.Child("hostAliases")
	uniqueKeys(c, aliases, pod.HostAliases, "ip", func(a *corev1.HostAlias) string { return a.IP })
	for i, alias := range pod.HostAliases {
		c.ip(aliases.Index(i).Child("ip"), alias.IP)
		for j, name := range alias.Hostnames {
			c.format(aliases.Index(i).Child("hostnames").Index(j), name, content.IsDNS1123Subdomain)
		}
	}

	oneOf(c, path.Child("dnsPolicy"), &pod.DNSPolicy, "", corev1.DNSClusterFirst, corev1.DNSClusterFirstWithHostNet, corev1.DNSDefault, corev1.DNSNone)
	config := ptr.Deref(pod.DNSConfig, corev1.PodDNSConfig{})
	path = path.Child("dnsConfig")
	if pod.DNSPolicy == corev1.DNSNone && len(config.Nameservers) == 0 {
		c.add(field.Required(path.Child("nameservers"), "must be set when dnsPolicy is None"))
	}
	c.maxItems(path.Child("nameservers"), len(config.Nameservers), maxNameservers)
	for i, server := range config.Nameservers {
		c.ip(path.Child("nameservers").Index(i), server)
	}
	c.maxItems(path.Child("searches"), len(config.Searches), maxSearchDomains)
	for i, domain := range config.Searches {
		if domain != "." {
			c.format(path.Child("searches").Index(i), strings.TrimSuffix(domain, "."), utilvalidation.IsDNS1123SubdomainWithUnderscore)
		}
	}
	for i, option := range config.Options {
		c.required(path.Child("options").Index(i).Child("name"), option.Name)
	}
}

func (c *checker) ip(path *field.Path, value string) {
	c.add(utilvalidation.IsValidIPForLegacyField(path, value, false, nil)...)
}
