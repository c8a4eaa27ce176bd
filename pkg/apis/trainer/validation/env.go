package validation

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// The pod fields that the downward API offers, besides single labels and annotations.
var (
	envFieldPaths = []string{
		"metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName", "spec.serviceAccountName",
		"status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs",
	}
	volumeFieldPaths = []string{"metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations"}
)

var (
	cpuDivisors  = []string{"1m", "1"}
	byteDivisors = []string{"1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"}
)

func envName(e *corev1.EnvVar) string { return e.Name }

func (c *checker) env(path *field.Path, env []corev1.EnvVar) {
	uniqueKeys(c, path, env, "name", envName)
	for i := range env {
		variable, path := &env[i], path.Index(i)
		c.requiredFormat(path.Child("name"), variable.Name, utilvalidation.IsRelaxedEnvVarName)
		if len(variable.Name)+len("=")+len(variable.Value) > maxExecArgument {
			c.warn(path.Child("value"), tooLongToExec)
		}
		if variable.ValueFrom == nil {
			continue
		}
		if variable.Value != "" {
			c.forbidden(path.Child("valueFrom"), "may not be set together with value")
		}
		c.envSource(path.Child("valueFrom"), variable.ValueFrom)
	}
}

func (c *checker) envSource(path *field.Path, source *corev1.EnvVarSource) {
	c.exactlyOne(path, "fieldRef, resourceFieldRef, configMapKeyRef, secretKeyRef or fileKeyRef",
		source.FieldRef != nil, source.ResourceFieldRef != nil, source.ConfigMapKeyRef != nil, source.SecretKeyRef != nil, source.FileKeyRef != nil)
	if ref := source.FieldRef; ref != nil {
		c.fieldRef(path.Child("fieldRef"), ref, envFieldPaths)
	}
	if ref := source.ResourceFieldRef; ref != nil {
		c.resourceFieldRef(path.Child("resourceFieldRef"), ref)
	}
	if ref := source.ConfigMapKeyRef; ref != nil {
		c.keyRef(path.Child("configMapKeyRef"), ref.Name, ref.Key)
	}
	if ref := source.SecretKeyRef; ref != nil {
		c.keyRef(path.Child("secretKeyRef"), ref.Name, ref.Key)
	}
	if ref := source.FileKeyRef; ref != nil {
		path := path.Child("fileKeyRef")
		c.warn(path, needsNewHost)
		c.requiredFormat(path.Child("volumeName"), ref.VolumeName, content.IsDNS1123Label)
		c.requiredFormat(path.Child("key"), ref.Key, utilvalidation.IsRelaxedEnvVarName)
		if c.required(path.Child("path"), ref.Path) {
			c.noBacksteps(path.Child("path"), ref.Path)
		}
	}
}

func (c *checker) envFileVolume(path *field.Path, name string, pod *corev1.PodSpec) {
	volume := find(pod.Volumes, name, volumeName)
	if volume == nil || (volume.EmptyDir == nil && volume.VolumeSource != (corev1.VolumeSource{})) {
		c.incomplete(field.Invalid(path, name, "must name one of the pod's emptyDir volumes"))
	}
}

func (c *checker) keyRef(path *field.Path, name, key string) {
	c.objectName(path.Child("name"), name)
	c.requiredFormat(path.Child("key"), key, utilvalidation.IsConfigMapKey)
}

// objectName checks a reference to a Secret, ConfigMap or the like.
func (c *checker) objectName(path *field.Path, name string) {
	c.requiredFormat(path, name, content.IsDNS1123Subdomain)
}

func (c *checker) fieldRef(path *field.Path, ref *corev1.ObjectFieldSelector, allowed []string) {
	oneOf(c, path.Child("apiVersion"), &ref.APIVersion, "", "v1")
	path = path.Child("fieldPath")
	name, subscript, _ := strings.Cut(ref.FieldPath, "['")
	key, subscripted := strings.CutSuffix(subscript, "']")
	switch {
	case subscripted && name == "metadata.labels":
		c.format(path, key, content.IsLabelKey)
	case subscripted && name == "metadata.annotations":
		c.format(path, key, isAnnotationKey)
	case !slices.Contains(allowed, ref.FieldPath):
		c.add(field.NotSupported(path, ref.FieldPath, slices.Concat(allowed, []string{"metadata.labels['KEY']", "metadata.annotations['KEY']"})))
	}
}

func (c *checker) resourceFieldRef(path *field.Path, ref *corev1.ResourceFieldSelector) {
	side, name, _ := strings.Cut(ref.Resource, ".")
	if (side != "requests" && side != "limits") || !isBuiltInResource(corev1.ResourceName(name)) {
		c.invalid(path.Child("resource"), ref.Resource, "must be requests. or limits. followed by "+builtInResources)
	}
	if ref.Divisor.IsZero() {
		return
	}
	divisors := byteDivisors
	if name == string(corev1.ResourceCPU) {
		divisors = cpuDivisors
	}
	// String caches its result, and the input may be shared.
	divisor := ref.Divisor.DeepCopy()
	oneOf(c, path.Child("divisor"), new(divisor.String()), divisors...)
}

func (c *checker) envFrom(path *field.Path, sources []corev1.EnvFromSource) {
	for i, source := range sources {
		path := path.Index(i)
		c.optionalFormat(path.Child("prefix"), source.Prefix, utilvalidation.IsRelaxedEnvVarName)
		c.exactlyOne(path, "configMapRef or secretRef", source.ConfigMapRef != nil, source.SecretRef != nil)
		if source.ConfigMapRef != nil {
			c.objectName(path.Child("configMapRef", "name"), source.ConfigMapRef.Name)
		}
		if source.SecretRef != nil {
			c.objectName(path.Child("secretRef", "name"), source.SecretRef.Name)
		}
	}
}
