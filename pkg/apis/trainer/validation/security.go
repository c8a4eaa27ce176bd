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
	sysctlhelper "k8s.io/component-helpers/node/util/sysctl"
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
		switch namespace, _, _ := sysctlhelper.GetNamespace(sysctl.Name); {
		case pod.HostNetwork && namespace == sysctlhelper.NetNamespace:
			c.invalid(name, sysctl.Name, "may not be set under hostNetwork")
		case pod.HostIPC && namespace == sysctlhelper.IPCNamespace:
			c.invalid(name, sysctl.Name, "may not be set under hostIPC")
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

// profileAnnotations checks the older spellings of AppArmor and seccomp profiles.
func (c *checker) profileAnnotations(path *field.Path, template *corev1.PodTemplateSpec) {
	shared := orZero(template.Spec.SecurityContext)
	own := func(name string) (corev1.SecurityContext, bool) {
		container := cmp.Or(find(template.Spec.Containers, name, containerName), find(template.Spec.InitContainers, name, containerName))
		return orZero(orZero(container).SecurityContext), container != nil
	}
	for _, key := range sortedKeys(template.Annotations) {
		profile, path := template.Annotations[key], path.Key(clip(key))
		if name, isProfile := strings.CutPrefix(key, corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix); isProfile {
			security, exists := own(name)
			if !exists {
				c.incomplete(field.Invalid(path, name, "must end in the name of a container"))
			}
			if stated := orZero(cmp.Or(security.AppArmorProfile, shared.AppArmorProfile)); profile != "" || stated.Type != "" {
				c.profileAnnotation(path, profile, string(stated.Type), stated.LocalhostProfile)
			}
		}
		name, ofContainer := strings.CutPrefix(key, "container.seccomp.security.alpha.kubernetes.io/")
		if ofContainer || key == "seccomp.security.alpha.kubernetes.io/pod" {
			stated := orZero(shared.SeccompProfile)
			if ofContainer {
				security, _ := own(name)
				stated = orZero(security.SeccompProfile)
			}
			if profile == "docker/default" {
				profile = "runtime/default"
			}
			c.profileAnnotation(path, profile, string(stated.Type), stated.LocalhostProfile)
			c.relativePath(path, strings.TrimPrefix(profile, "localhost/"))
		}
	}
}

// profileAnnotation checks an annotation, also against the field that took its place.
func (c *checker) profileAnnotation(path *field.Path, profile, statedType string, localhost *string) {
	spellings := map[string]string{"RuntimeDefault": "runtime/default", "Unconfined": "unconfined", "Localhost": "localhost/" + ptr.Deref(localhost, "")}
	switch stated := spellings[statedType]; {
	case profile != "runtime/default" && profile != "unconfined" && !strings.HasPrefix(profile, "localhost/"):
		c.invalid(path, profile, "must be runtime/default, unconfined or localhost/NAME")
	case stated != "" && profile != stated:
		c.invalid(path, profile, "must match the profile in securityContext, which is "+clip(stated))
	}
}
