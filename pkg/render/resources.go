package render

import (
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// gpuMeasures mark the resources with which vendors and GPU-sharing schedulers
// meter a device, such as nvidia.com/gpumem or gpu.intel.com/millicores.
var gpuMeasures = []string{"mem", "core", "percent", "ratio", "tiles", "monitoring"}

func mergeResources(base corev1.ResourceRequirements, patch *corev1.ResourceRequirements) corev1.ResourceRequirements {
	if patch != nil {
		base.Requests = mergeMaps(base.Requests, patch.Requests)
		base.Limits = mergeMaps(base.Limits, patch.Limits)
		base.Claims = mergeByKey(base.Claims, patch.Claims, claimKey, mergeFields)
	}
	return base
}

// gpusOf counts devices, MIG slices included. A share of one device counts as one.
func gpusOf(resources corev1.ResourceRequirements) int64 {
	var devices, shared int64
	for name := range mergeMaps(resources.Limits, resources.Requests) {
		lower := strings.ToLower(string(name))
		_, kind, _ := strings.Cut(lower, "/")
		if !strings.Contains(lower, "gpu") && !strings.HasPrefix(kind, "mig-") {
			continue
		}
		count := unitsOf(resources, name)
		if slices.ContainsFunc(gpuMeasures, func(measure string) bool { return strings.Contains(kind, measure) }) {
			shared = max(shared, min(count, 1))
		} else {
			devices += count
		}
	}
	return min(max(devices, shared), math.MaxInt32)
}

// unitsOf is the request, or else the limit, rounded up.
func unitsOf(resources corev1.ResourceRequirements, name corev1.ResourceName) int64 {
	quantity := resources.Requests[name]
	if quantity.IsZero() {
		quantity = resources.Limits[name]
	}
	quantity = clampQuantity(quantity, math.MaxInt32)
	return quantity.Value()
}

// clampQuantity makes a quantity safe for arithmetic, which would otherwise
// overflow, or work out every digit of 1e999999999.
func clampQuantity(quantity resource.Quantity, most int64) resource.Quantity {
	switch {
	case quantity.Sign() <= 0:
		return *resource.NewQuantity(0, quantity.Format)
	case quantity.AsApproximateFloat64() > float64(most):
		return *resource.NewQuantity(most, quantity.Format)
	default:
		return quantity.DeepCopy()
	}
}
