package validation

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
)

// maxAnnotationBytes leaves room for what JobSet adds to each Job and pod.
const maxAnnotationBytes = apivalidation.TotalAnnotationSizeLimitB - 2048

// jobControllerLabels identify a Job's pods, and the host refuses other values.
var jobControllerLabels = []string{batchv1.JobNameLabel, batchv1.ControllerUidLabel, "job-name", "controller-uid"}

// ValidateMetadata applies the rules for the metadata of any new object. The
// generic registry gets to them only once nothing else is wrong, and the
// kubectl plugin has no registry. Each kind checks its own name.
func ValidateMetadata(meta *metav1.ObjectMeta) field.ErrorList {
	var c checker
	anyName := func(string, bool) []string { return nil }
	c.add(apivalidation.ValidateObjectMeta(meta, meta.Namespace != "", anyName, field.NewPath("metadata"))...)
	return c.errs
}

// metadata checks the labels and annotations of a template, which may be nil.
func (c *checker) metadata(path *field.Path, meta *metav1.ObjectMeta) {
	if meta == nil {
		return
	}
	c.labels(path.Child("labels"), meta.Labels)
	size := 0
	for _, key := range sortedKeys(meta.Annotations) {
		size += len(key) + len(meta.Annotations[key])
		c.format(path.Child("annotations").Key(clip(key)), key, isAnnotationKey)
	}
	// JobSet makes this the topology key of an affinity term on every pod.
	if key, set := meta.Annotations[jobsetv1alpha2.ExclusiveKey]; set {
		c.requiredFormat(path.Child("annotations").Key(jobsetv1alpha2.ExclusiveKey), key, content.IsLabelKey)
	}
	if size > maxAnnotationBytes {
		c.add(field.TooLong(path.Child("annotations"), "", maxAnnotationBytes))
	}
}

func isAnnotationKey(key string) []string { return content.IsLabelKey(strings.ToLower(key)) }

func (c *checker) labels(path *field.Path, labels map[string]string) {
	for _, key := range sortedKeys(labels) {
		keyPath := path.Key(clip(key))
		c.format(keyPath, key, content.IsLabelKey)
		c.format(keyPath, labels[key], content.IsLabelValue)
	}
}

func (c *checker) podMetadata(path *field.Path, meta *metav1.ObjectMeta) {
	if meta == nil {
		return
	}
	c.metadata(path, meta)
	for _, key := range jobControllerLabels {
		if _, set := meta.Labels[key]; set {
			c.forbidden(path.Child("labels").Key(key), "only the Job controller may set this label")
		}
	}
	for i, finalizer := range meta.Finalizers {
		c.format(path.Child("finalizers").Index(i), finalizer, content.IsPrefixedLabelKey)
	}
	annotations := path.Child("annotations")
	if listed := meta.Annotations[corev1.TolerationsAnnotationKey]; listed != "" {
		var tolerations []corev1.Toleration
		if json.Unmarshal([]byte(listed), &tolerations) != nil {
			c.invalid(annotations.Key(corev1.TolerationsAnnotationKey), listed, "must be a JSON list of tolerations")
		}
		c.tolerations(annotations.Key(corev1.TolerationsAnnotationKey), tolerations)
	}
	if _, set := meta.Annotations[corev1.MirrorPodAnnotationKey]; set {
		c.forbidden(annotations.Key(corev1.MirrorPodAnnotationKey), "only a kubelet may set this annotation")
	}
	if cost, set := meta.Annotations[corev1.PodDeletionCost]; set {
		if n, err := strconv.ParseInt(cost, 10, 32); err != nil || cost[0] == '+' || (cost[0] == '0' && cost != fmt.Sprint(n)) {
			c.invalid(annotations.Key(corev1.PodDeletionCost), cost, "must be a 32-bit integer")
		}
	}
}

// sortedKeys keeps errors in the same order from one request to the next.
func sortedKeys[K ~string, V any](m map[K]V) []K {
	if len(m) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(m))
}
