package validation

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	requiredTerms  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredTerms = "preferredDuringSchedulingIgnoredDuringExecution"
	maxWeight      = 100
)

func (c *checker) tolerations(path *field.Path, tolerations []corev1.Toleration) {
	for i, toleration := range tolerations {
		path := path.Index(i)
		c.optionalFormat(path.Child("key"), toleration.Key, content.IsLabelKey)
		oneOf(c, path.Child("operator"), &toleration.Operator, "", corev1.TolerationOpEqual, corev1.TolerationOpExists)
		oneOf(c, path.Child("effect"), &toleration.Effect, "", corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute)
		switch exists := toleration.Operator == corev1.TolerationOpExists; {
		case exists && toleration.Value != "":
			c.invalid(path.Child("value"), toleration.Value, "must be empty when operator is Exists")
		case !exists && toleration.Key == "":
			c.invalid(path.Child("operator"), string(toleration.Operator), "must be Exists when key is empty")
		default:
			c.format(path.Child("value"), toleration.Value, content.IsLabelValue)
		}
		if toleration.TolerationSeconds != nil && toleration.Effect != corev1.TaintEffectNoExecute {
			c.invalid(path.Child("effect"), string(toleration.Effect), "must be NoExecute when tolerationSeconds is set")
		}
	}
}

func (c *checker) schedulingGates(path *field.Path, gates []corev1.PodSchedulingGate) {
	uniqueKeys(c, path, gates, "name", func(g *corev1.PodSchedulingGate) string { return g.Name })
	for i, gate := range gates {
		c.requiredFormat(path.Index(i).Child("name"), gate.Name, content.IsLabelKey)
	}
}

func (c *checker) affinity(path *field.Path, affinity *corev1.Affinity) {
	if affinity == nil {
		return
	}
	if a := affinity.NodeAffinity; a != nil {
		c.nodeAffinity(path.Child("nodeAffinity"), a)
	}
	if a := affinity.PodAffinity; a != nil {
		c.podAffinity(path.Child("podAffinity"), a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if a := affinity.PodAntiAffinity; a != nil {
		c.podAffinity(path.Child("podAntiAffinity"), a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
}

func (c *checker) nodeAffinity(path *field.Path, affinity *corev1.NodeAffinity) {
	if required := affinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		path := path.Child(requiredTerms, "nodeSelectorTerms")
		if len(required.NodeSelectorTerms) == 0 {
			c.add(field.Required(path, "must have at least one term"))
		}
		for i, term := range required.NodeSelectorTerms {
			c.nodeSelectorTerm(path.Index(i), term)
			for j, requirement := range term.MatchExpressions {
				c.requiredNodeValues(path.Index(i).Child("matchExpressions").Index(j).Child("values"), requirement)
			}
		}
	}
	for i, term := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
		path := path.Child(preferredTerms).Index(i)
		between(c, path.Child("weight"), &term.Weight, 1, maxWeight)
		c.nodeSelectorTerm(path.Child("preference"), term.Preference)
	}
}

// requiredNodeValues refuses values with which the scheduler would match no node.
func (c *checker) requiredNodeValues(path *field.Path, requirement corev1.NodeSelectorRequirement) {
	numeric := requirement.Operator == corev1.NodeSelectorOpGt || requirement.Operator == corev1.NodeSelectorOpLt
	for i, value := range requirement.Values {
		c.format(path.Index(i), value, content.IsLabelValue)
		if _, err := strconv.ParseInt(value, 10, 64); numeric && err != nil {
			c.invalid(path.Index(i), value, "must be an integer when operator is Gt or Lt")
		}
	}
}

func (c *checker) nodeSelectorTerm(path *field.Path, term corev1.NodeSelectorTerm) {
	for i, requirement := range term.MatchExpressions {
		path := path.Child("matchExpressions").Index(i)
		c.requiredFormat(path.Child("key"), requirement.Key, content.IsLabelKey)
		values := len(requirement.Values)
		switch requirement.Operator {
		case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
			if values == 0 {
				c.add(field.Required(path.Child("values"), "must be set when operator is In or NotIn"))
			}
		case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
			if values > 0 {
				c.forbidden(path.Child("values"), "may not be set when operator is Exists or DoesNotExist")
			}
		case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
			if values != 1 {
				c.add(field.Required(path.Child("values"), "must be a single value when operator is Gt or Lt"))
			}
		default:
			c.add(field.NotSupported(path.Child("operator"), string(requirement.Operator), []string{"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"}))
		}
	}
	for i, requirement := range term.MatchFields {
		path := path.Child("matchFields").Index(i)
		oneOf(c, path.Child("key"), &requirement.Key, metav1.ObjectNameField)
		oneOf(c, path.Child("operator"), &requirement.Operator, corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn)
		if len(requirement.Values) != 1 {
			c.add(field.Required(path.Child("values"), "must be a single node name"))
		} else {
			c.objectName(path.Child("values").Index(0), requirement.Values[0])
		}
	}
}

func (c *checker) podAffinity(path *field.Path, required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) {
	for i := range required {
		c.podAffinityTerm(path.Child(requiredTerms).Index(i), &required[i])
	}
	for i := range preferred {
		path := path.Child(preferredTerms).Index(i)
		between(c, path.Child("weight"), &preferred[i].Weight, 1, maxWeight)
		c.podAffinityTerm(path.Child("podAffinityTerm"), &preferred[i].PodAffinityTerm)
	}
}

func (c *checker) podAffinityTerm(path *field.Path, term *corev1.PodAffinityTerm) {
	c.requiredFormat(path.Child("topologyKey"), term.TopologyKey, content.IsLabelKey)
	c.labelSelector(path.Child("labelSelector"), term.LabelSelector)
	c.labelSelector(path.Child("namespaceSelector"), term.NamespaceSelector)
	for i, namespace := range term.Namespaces {
		c.format(path.Child("namespaces").Index(i), namespace, content.IsDNS1123Label)
	}
	c.matchLabelKeys(path.Child("matchLabelKeys"), term.MatchLabelKeys, term.LabelSelector)
	c.labelKeys(path.Child("mismatchLabelKeys"), term.MismatchLabelKeys, term.LabelSelector)
	if both := sets.New(term.MatchLabelKeys...).Intersection(sets.New(term.MismatchLabelKeys...)); len(both) > 0 {
		c.forbidden(path.Child("mismatchLabelKeys"), "may not repeat matchLabelKeys: "+choices(both))
	}
}

func (c *checker) matchLabelKeys(path *field.Path, keys []string, selector *metav1.LabelSelector) {
	c.labelKeys(path, keys, selector)
	if len(keys) == 0 || selector == nil {
		return
	}
	selected := sets.KeySet(selector.MatchLabels)
	for _, requirement := range selector.MatchExpressions {
		selected.Insert(requirement.Key)
	}
	if both := selected.Intersection(sets.New(keys...)); len(both) > 0 {
		c.forbidden(path, "may not repeat a key of labelSelector: "+choices(both))
	}
}

func (c *checker) labelKeys(path *field.Path, keys []string, selector *metav1.LabelSelector) {
	if len(keys) > 0 && selector == nil {
		c.forbidden(path, "needs a labelSelector")
	}
	for i, key := range keys {
		c.format(path.Index(i), key, content.IsLabelKey)
	}
}

func (c *checker) labelSelector(path *field.Path, selector *metav1.LabelSelector) {
	if selector == nil {
		return
	}
	c.labels(path.Child("matchLabels"), selector.MatchLabels)
	for i, requirement := range selector.MatchExpressions {
		c.add(metavalidation.ValidateLabelSelectorRequirement(requirement, metavalidation.LabelSelectorValidationOptions{}, path.Child("matchExpressions").Index(i))...)
	}
}

func (c *checker) topologySpread(path *field.Path, constraints []corev1.TopologySpreadConstraint) {
	uniqueKeys(c, path, constraints, "", func(t *corev1.TopologySpreadConstraint) string {
		return t.TopologyKey + " " + string(t.WhenUnsatisfiable)
	})
	for i := range constraints {
		constraint, path := &constraints[i], path.Index(i)
		atLeast(c, path.Child("maxSkew"), &constraint.MaxSkew, 1)
		c.required(path.Child("topologyKey"), constraint.TopologyKey)
		oneOf(c, path.Child("whenUnsatisfiable"), &constraint.WhenUnsatisfiable, corev1.DoNotSchedule, corev1.ScheduleAnyway)
		atLeast(c, path.Child("minDomains"), constraint.MinDomains, 1)
		if constraint.MinDomains != nil && constraint.WhenUnsatisfiable != corev1.DoNotSchedule {
			c.forbidden(path.Child("minDomains"), "needs whenUnsatisfiable: DoNotSchedule")
		}
		oneOf(c, path.Child("nodeAffinityPolicy"), constraint.NodeAffinityPolicy, corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore)
		oneOf(c, path.Child("nodeTaintsPolicy"), constraint.NodeTaintsPolicy, corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore)
		c.labelSelector(path.Child("labelSelector"), constraint.LabelSelector)
		c.matchLabelKeys(path.Child("matchLabelKeys"), constraint.MatchLabelKeys, constraint.LabelSelector)
	}
}
