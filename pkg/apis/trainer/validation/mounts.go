package validation

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

func mountPath(m *corev1.VolumeMount) string { return m.MountPath }

func (c *checker) mounts(containerPath *field.Path, container *corev1.Container, pod podScope) {
	path := containerPath.Child("volumeMounts")
	mountPaths := uniqueKeys(c, path, container.VolumeMounts, "mountPath", mountPath)
	for i := range container.VolumeMounts {
		c.mount(path.Index(i), &container.VolumeMounts[i], container, pod.volumes)
	}

	path = containerPath.Child("volumeDevices")
	uniqueKeys(c, path, container.VolumeDevices, "name", func(d *corev1.VolumeDevice) string { return d.Name })
	uniqueKeys(c, path, container.VolumeDevices, "devicePath", func(d *corev1.VolumeDevice) string { return d.DevicePath })
	for i, device := range container.VolumeDevices {
		path := path.Index(i)
		if volume := find(pod.spec.Volumes, device.Name, volumeName); volume == nil || (volume.PersistentVolumeClaim == nil && volume.Ephemeral == nil) {
			c.incomplete(field.Invalid(path.Child("name"), device.Name, "must name one of the pod's persistentVolumeClaim or ephemeral volumes"))
		}
		if !ptr.Deref(pod.spec.HostUsers, true) {
			c.forbidden(path, "may not be set together with hostUsers: false")
		}
		c.required(path.Child("devicePath"), device.DevicePath)
		c.noBacksteps(path.Child("devicePath"), device.DevicePath)
		mounted := slices.ContainsFunc(container.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == device.Name })
		if mounted || mountPaths.Has(device.DevicePath) {
			c.forbidden(path, "a device may share neither its volume nor its path with a mount")
		}
	}
}

func (c *checker) mount(path *field.Path, mount *corev1.VolumeMount, container *corev1.Container, volumes sets.Set[string]) {
	c.volumeReference(path.Child("name"), mount.Name, volumes)
	c.required(path.Child("mountPath"), mount.MountPath)
	c.relativePath(path.Child("subPath"), mount.SubPath)
	c.relativePath(path.Child("subPathExpr"), mount.SubPathExpr)
	if mount.SubPath != "" && mount.SubPathExpr != "" {
		c.forbidden(path.Child("subPathExpr"), "may not be set together with subPath")
	}

	propagation := ptr.Deref(mount.MountPropagation, corev1.MountPropagationNone)
	oneOf(c, path.Child("mountPropagation"), &propagation,
		corev1.MountPropagationNone, corev1.MountPropagationHostToContainer, corev1.MountPropagationBidirectional)
	if propagation == corev1.MountPropagationBidirectional && !isPrivileged(container.SecurityContext) {
		c.incomplete(field.Forbidden(path.Child("mountPropagation"), "Bidirectional needs a privileged container"))
	}
	recursive := ptr.Deref(mount.RecursiveReadOnly, corev1.RecursiveReadOnlyDisabled)
	oneOf(c, path.Child("recursiveReadOnly"), &recursive,
		corev1.RecursiveReadOnlyDisabled, corev1.RecursiveReadOnlyIfPossible, corev1.RecursiveReadOnlyEnabled)
	if recursive != corev1.RecursiveReadOnlyDisabled && (!mount.ReadOnly || propagation != corev1.MountPropagationNone) {
		c.forbidden(path.Child("recursiveReadOnly"), "needs readOnly and no mountPropagation")
	}
}

func (c *checker) volumeReference(path *field.Path, name string, volumes sets.Set[string]) {
	if c.required(path, name) && !volumes.Has(name) {
		c.incomplete(field.Invalid(path, name, "must name one of the pod's volumes or a volume claim template"))
	}
}
