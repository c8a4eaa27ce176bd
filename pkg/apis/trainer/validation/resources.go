package validation

import (
	"fmt"
	"maps"
	"math"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	resourcehelper "k8s.io/component-helpers/resource"
)

const builtInResources = "cpu, memory, ephemeral-storage or hugepages-SIZE"

func isBuiltInResource(name corev1.ResourceName) bool {
	return name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage || isHugePages(name)
}

func isHugePages(name corev1.ResourceName) bool {
	return strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

func isExtendedResource(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

// countable reports whether arithmetic on a quantity is safe: comparing one
// like 1e999999999 would write out all its digits.
func countable(quantity resource.Quantity) bool {
	return math.Abs(quantity.AsApproximateFloat64()) <= math.MaxInt64
}

// text prints a copy, because String caches its result and inputs may be shared.
func text(quantity resource.Quantity) string { return clip(quantity.String()) }

// resourceLists checks each entry by itself, and reports whether all are countable.
func (c *checker) resourceLists(path *field.Path, resources *corev1.ResourceRequirements) bool {
	if resources == nil {
		return true
	}
	requests := c.resourceList(path.Child("requests"), resources.Requests)
	limits := c.resourceList(path.Child("limits"), resources.Limits)
	return requests && limits
}

func (c *checker) resourceList(path *field.Path, list corev1.ResourceList) bool {
	allCountable := true
	for _, name := range sortedKeys(list) {
		quantity, path := list[name], path.Key(clip(string(name)))
		c.resourceName(path, name)
		switch {
		case !countable(quantity):
			c.add(field.Invalid(path, field.OmitValueType{}, fmt.Sprintf("must be between 0 and %d", math.MaxInt64)).WithOrigin(originMaximum))
			allCountable = false
		case quantity.Sign() < 0:
			c.invalid(path, text(quantity), "must be greater than or equal to 0")
		case isExtendedResource(name) && quantity.MilliValue()%1000 != 0:
			c.invalid(path, text(quantity), "must be a whole number")
		case isHugePages(name):
			size, err := resource.ParseQuantity(strings.TrimPrefix(string(name), corev1.ResourceHugePagesPrefix))
			if err != nil || !countable(size) || size.Value() <= 0 || size.MilliValue()%1000 != 0 || quantity.Value()%size.Value() != 0 {
				c.invalid(path, text(quantity), "must be a multiple of the page size that its name ends in, as in hugepages-2Mi: 64Mi")
			}
		}
	}
	return allCountable
}

func (c *checker) resourceName(path *field.Path, name corev1.ResourceName) {
	switch {
	case name == corev1.ResourceCPU || name == corev1.ResourceMemory:
	case !strings.Contains(string(name), "/") && !isBuiltInResource(name):
		c.invalid(path, string(name), "must be "+builtInResources+", or have a domain as nvidia.com/gpu does")
	case isExtendedResource(name) && strings.HasPrefix(string(name), corev1.DefaultResourceRequestsPrefix):
		c.invalid(path, string(name), "must not start with "+corev1.DefaultResourceRequestsPrefix)
	default:
		c.format(path, string(name), content.IsLabelKey)
	}
}

// resources checks the final requests and limits of a container or pod, and
// reports whether they are countable.
func (c *checker) resources(path *field.Path, resources *corev1.ResourceRequirements) bool {
	if !c.resourceLists(path, resources) {
		return false
	}
	for _, name := range sortedKeys(resources.Requests) {
		request, shown := resources.Requests[name], clip(string(name))
		limit, limited := resources.Limits[name]
		exact := isExtendedResource(name) || isHugePages(name)
		mismatch := func(must string) {
			detail := fmt.Sprintf("the %s request of %s must %s its limit of %s", shown, text(request), must, text(limit))
			c.add(field.Invalid(path.Child("requests").Key(shown), field.OmitValueType{}, detail).WithOrigin(originRequestAndLimit))
		}
		switch {
		case exact && !limited:
			c.incomplete(field.Required(path.Child("limits").Key(shown), fmt.Sprintf("%s needs a limit equal to its request of %s", shown, text(request))))
		case exact && request.Cmp(limit) != 0:
			mismatch("equal")
		case limited && request.Cmp(limit) > 0:
			mismatch("not exceed")
		}
	}
	has := func(name corev1.ResourceName) bool {
		_, requested := resources.Requests[name]
		_, limited := resources.Limits[name]
		return requested || limited
	}
	for _, name := range sortedKeys(resources.Limits) {
		if isHugePages(name) && !has(corev1.ResourceCPU) && !has(corev1.ResourceMemory) {
			c.incomplete(field.Forbidden(path.Child("limits").Key(clip(string(name))), "huge pages need a cpu or memory request or limit too"))
		}
	}
	return true
}

func claimName(claim *corev1.ResourceClaim) string { return claim.Name }

func (c *checker) containerClaims(path *field.Path, claims []corev1.ResourceClaim, podClaims sets.Set[string]) {
	uniqueKeys(c, path, claims, "name", claimName)
	for i, claim := range claims {
		if !podClaims.Has(claim.Name) {
			c.invalid(path.Index(i).Child("name"), claim.Name, "must name one of the pod's resourceClaims: "+choices(podClaims))
		}
		c.optionalFormat(path.Index(i).Child("request"), claim.Request, content.IsDNS1123Label)
	}
}

func podClaimName(claim *corev1.PodResourceClaim) string { return claim.Name }

func (c *checker) podClaims(path *field.Path, claims []corev1.PodResourceClaim) sets.Set[string] {
	for i, claim := range claims {
		path := path.Index(i)
		c.requiredFormat(path.Child("name"), claim.Name, content.IsDNS1123Label)
		c.exactlyOne(path, "resourceClaimName or resourceClaimTemplateName", claim.ResourceClaimName != nil, claim.ResourceClaimTemplateName != nil)
		if claim.ResourceClaimName != nil {
			c.objectName(path.Child("resourceClaimName"), *claim.ResourceClaimName)
		}
		if claim.ResourceClaimTemplateName != nil {
			c.objectName(path.Child("resourceClaimTemplateName"), *claim.ResourceClaimTemplateName)
		}
	}
	return uniqueKeys(c, path, claims, "name", podClaimName)
}

// podResources checks that the containers fit into pod-level resources.
func (c *checker) podResources(podPath *field.Path, pod *corev1.PodSpec) {
	path := podPath.Child("resources")
	if pod.Resources == nil || !c.resources(path, pod.Resources) {
		return
	}
	if len(pod.Resources.Claims) > 0 {
		c.forbidden(path.Child("claims"), "only containers may have claims")
	}
	needed := resourcehelper.AggregateContainerRequests(&corev1.Pod{Spec: *withDefaultRequests(pod)}, resourcehelper.PodResourcesOptions{})
	covers := func(path *field.Path, list corev1.ResourceList) {
		for _, name := range sortedKeys(list) {
			quantity, path := list[name], path.Key(clip(string(name)))
			if !resourcehelper.IsSupportedPodLevelResource(name) {
				c.forbidden(path, "a pod may set only cpu, memory and hugepages-SIZE")
			} else if quantity.Cmp(needed[name]) < 0 {
				c.add(field.Invalid(path, text(quantity), "must cover the containers' requests of "+text(needed[name])).WithOrigin(originNodeResources))
			}
		}
	}
	covers(path.Child("requests"), pod.Resources.Requests)
	covers(path.Child("limits"), pod.Resources.Limits)
	for i := range pod.Containers {
		limits := pod.Containers[i].Resources.Limits
		for _, name := range sortedKeys(limits) {
			if most, limited := pod.Resources.Limits[name]; limited && most.Cmp(limits[name]) < 0 {
				c.invalid(podPath.Child("containers").Index(i).Child("resources", "limits").Key(clip(string(name))),
					text(limits[name]), "must not exceed the pod's limit of "+text(most))
			}
		}
	}
}

// withDefaultRequests returns a copy of pod in which a limit without a request
// is also the request, as the host has it.
func withDefaultRequests(pod *corev1.PodSpec) *corev1.PodSpec {
	pod = pod.DeepCopy()
	for container := range containersOf(pod) {
		requests := corev1.ResourceList{}
		maps.Copy(requests, container.Resources.Limits)
		maps.Copy(requests, container.Resources.Requests)
		container.Resources.Requests = requests
	}
	return pod
}
