package validation

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

const maxSysctlLength = 253

var sysctlName = regexp.MustCompile(`^[a-z0-9]([-_a-z0-9]*[a-z0-9])?([./][a-z0-9]([-_a-z0-9]*[a-z0-9])?)*$`)

func isPrivileged(security *corev1.SecurityContext) bool {
	return security != nil && ptr.Deref(security.Privileged, false)
}

func (c *checker) securityContext(path *field.Path, security *corev1.SecurityContext, pod *corev1.PodSpec) {
	if security == nil {
		return
	}
	c.unixID(path.Child("runAsUser"), security.RunAsUser)
	c.unixID(path.Child("runAsGroup"), security.RunAsGroup)
	c.profiles(path, security.SeccompProfile, security.AppArmorProfile)
	oneOf(c, path.Child("procMount"), security.ProcMount, corev1.DefaultProcMount, corev1.UnmaskedProcMount)
	if ptr.Deref(security.ProcMount, "") == corev1.UnmaskedProcMount && ptr.Deref(pod.HostUsers, true) {
		c.forbidden(path.Child("procMount"), "Unmasked needs hostUsers: false")
	}
	admin := security.Capabilities != nil && slices.Contains(security.Capabilities.Add, "CAP_SYS_ADMIN")
	if !ptr.Deref(security.AllowPrivilegeEscalation, true) && (admin || isPrivileged(security)) {
		c.forbidden(path, "allowPrivilegeEscalation may not be false in a container that is privileged or has CAP_SYS_ADMIN")
	}
}

// nonRoot refuses what the host stores and every kubelet declines to start.
func (c *checker) nonRoot(podPath, containerPath *field.Path, pod *corev1.PodSpec, container *corev1.Container) {
	own, shared := orZero(container.SecurityContext), orZero(pod.SecurityContext)
	if ptr.Deref(cmp.Or(own.RunAsUser, shared.RunAsUser), -1) != 0 || !ptr.Deref(cmp.Or(own.RunAsNonRoot, shared.RunAsNonRoot), false) {
		return
	}
	path := containerPath
	if own.RunAsUser == nil {
		path = podPath
	}
	c.incomplete(field.Invalid(path.Child("securityContext", "runAsUser"), 0,
		fmt.Sprintf("may not be 0 while runAsNonRoot is true for container %q", clip(container.Name))))
}

func (c *checker) podSecurityContext(path *field.Path, security *corev1.PodSecurityContext, pod *corev1.PodSpec) {
	if security == nil {
		return
	}
	c.unixID(path.Child("runAsUser"), security.RunAsUser)
	c.unixID(path.Child("runAsGroup"), security.RunAsGroup)
	c.unixID(path.Child("fsGroup"), security.FSGroup)
	for i := range security.SupplementalGroups {
		c.unixID(path.Child("supplementalGroups").Index(i), &security.SupplementalGroups[i])
	}
	c.profiles(path, security.SeccompProfile, security.AppArmorProfile)
	oneOf(c, path.Child("fsGroupChangePolicy"), security.FSGroupChangePolicy, corev1.FSGroupChangeAlways, corev1.FSGroupChangeOnRootMismatch)
	oneOf(c, path.Child("supplementalGroupsPolicy"), security.SupplementalGroupsPolicy, corev1.SupplementalGroupsPolicyMerge, corev1.SupplementalGroupsPolicyStrict)
	oneOf(c, path.Child("seLinuxChangePolicy"), security.SELinuxChangePolicy, corev1.SELinuxChangePolicyRecursive, corev1.SELinuxChangePolicyMountOption)

	path = path.Child("sysctls")
	uniqueKeys(c, path, security.Sysctls, "name", func(s *corev1.Sysctl) string { return s.Name })
	for i, sysctl := range security.Sysctls {
		name := path.Index(i).Child("name")
		if len(sysctl.Name) > maxSysctlLength || !sysctlName.MatchString(sysctl.Name) {
			c.invalid(name, sysctl.Name, "must be a sysctl name such as net.core.somaxconn")
		}
		if pod.HostNetwork && (strings.HasPrefix(sysctl.Name, "net.") || strings.HasPrefix(sysctl.Name, "net/")) {
			c.invalid(name, sysctl.Name, "may not be set under hostNetwork")
		}
	}
}

func (c *checker) unixID(path *field.Path, id *int64) {
	between(c, path, id, 0, math.MaxInt32)
}

func (c *checker) profiles(path *field.Path, seccomp *corev1.SeccompProfile, appArmor *corev1.AppArmorProfile) {
	if seccomp != nil {
		c.profile(path.Child("seccompProfile"), string(seccomp.Type), seccomp.LocalhostProfile)
		c.relativePath(path.Child("seccompProfile", "localhostProfile"), ptr.Deref(seccomp.LocalhostProfile, ""))
	}
	if appArmor != nil {
		c.profile(path.Child("appArmorProfile"), string(appArmor.Type), appArmor.LocalhostProfile)
	}
}

// profile checks what seccomp and AppArmor profiles have in common.
func (c *checker) profile(path *field.Path, profileType string, localhost *string) {
	oneOf(c, path.Child("type"), &profileType, "Localhost", "RuntimeDefault", "Unconfined")
	path = path.Child("localhostProfile")
	if profileType == "Localhost" {
		c.required(path, ptr.Deref(localhost, ""))
	} else if localhost != nil {
		c.forbidden(path, "may be set only for type Localhost")
	}
}

// appArmorAnnotations checks the older spelling of appArmorProfile.
func (c *checker) appArmorAnnotations(path *field.Path, template *corev1.PodTemplateSpec) {
	for _, key := range sortedKeys(template.Annotations) {
		name, isProfile := strings.CutPrefix(key, "container.apparmor.security.beta.kubernetes.io/")
		if !isProfile {
			continue
		}
		profile, path := template.Annotations[key], path.Key(clip(key))
		if find(template.Spec.Containers, name, containerName) == nil && find(template.Spec.InitContainers, name, containerName) == nil {
			c.incomplete(field.Invalid(path, name, "must end in the name of a container"))
		}
		if !strings.HasPrefix(profile, "localhost/") && !slices.Contains([]string{"", "runtime/default", "unconfined"}, profile) {
			c.invalid(path, profile, "must be runtime/default, unconfined or localhost/NAME")
		}
	}
}
