package validation

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

// operatingSystem checks the fields that only one of Linux and Windows has.
func (c *checker) operatingSystem(path *field.Path, pod *corev1.PodSpec) {
	shared, os := orZero(pod.SecurityContext), orZero(pod.OS).Name
	if pod.OS != nil {
		oneOf(c, path.Child("os", "name"), &os, corev1.Linux, corev1.Windows)
	}
	if os == corev1.Windows && count(pod.HostPID, pod.HostIPC, pod.HostUsers != nil, pod.ShareProcessNamespace != nil, pod.Resources != nil) > 0 {
		c.forbidden(path, "a Windows pod may not set hostPID, hostIPC, hostUsers, shareProcessNamespace or resources")
	}
	c.securityOfSystem(path, os, shared.WindowsOptions, shared.AppArmorProfile != nil, shared.SELinuxOptions != nil, shared.SeccompProfile != nil,
		shared.FSGroup != nil, shared.FSGroupChangePolicy != nil, len(shared.Sysctls) > 0, shared.RunAsUser != nil, shared.RunAsGroup != nil,
		len(shared.SupplementalGroups) > 0, shared.SupplementalGroupsPolicy != nil, shared.SELinuxChangePolicy != nil)

	sharedChoice := orZero(shared.WindowsOptions).HostProcess
	var all, onHost int
	check := func(list string, containers []corev1.Container) {
		for i := range containers {
			path, own := path.Child(list).Index(i), orZero(containers[i].SecurityContext)
			c.securityOfSystem(path, os, own.WindowsOptions, own.AppArmorProfile != nil, own.SELinuxOptions != nil, own.SeccompProfile != nil,
				own.Capabilities != nil, own.ReadOnlyRootFilesystem != nil, own.Privileged != nil, own.AllowPrivilegeEscalation != nil,
				own.ProcMount != nil, own.RunAsUser != nil, own.RunAsGroup != nil)
			hostProcess := ptr.Deref(cmp.Or(orZero(own.WindowsOptions).HostProcess, sharedChoice), false)
			if sharedChoice != nil && hostProcess != *sharedChoice {
				c.forbidden(path.Child("securityContext", "windowsOptions", "hostProcess"), "must equal the pod's")
			}
			all, onHost = all+1, onHost+count(hostProcess)
		}
	}
	check("initContainers", pod.InitContainers)
	check("containers", pod.Containers)
	if onHost > 0 && (onHost < all || !pod.HostNetwork) {
		c.forbidden(path.Child("securityContext"), "windowsOptions.hostProcess must be true for all containers or for none, and needs hostNetwork")
	}
}

// securityOfSystem checks the securityContext under path, given which of its Linux fields are set.
func (c *checker) securityOfSystem(path *field.Path, os corev1.OSName, windows *corev1.WindowsSecurityContextOptions, linux ...bool) {
	switch {
	case os == corev1.Linux && windows != nil:
		c.forbidden(path.Child("securityContext", "windowsOptions"), "may not be set when os.name is linux")
	case os == corev1.Windows && count(linux...) > 0:
		c.forbidden(path.Child("securityContext"), "may set only runAsNonRoot and windowsOptions when os.name is windows")
	}
}
