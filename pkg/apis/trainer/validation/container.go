package validation

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

const (
	maxPort         = 65535
	maxImageLength  = 500
	maxRestartRules = 20
	maxExitCodes    = 255
)

// imageReference is [registry/]repository[:tag][@digest]. The host stores any
// other string too, but no kubelet pulls it.
var imageReference = regexp.MustCompile(`^(([\w.-]+|\[[0-9a-fA-F:]+\])(:\d+)?/)?` +
	`[a-z0-9]+(([._/]|__|-+)[a-z0-9]+)*(:\w[\w.-]*)?(@[A-Za-z][\w+.-]*:[0-9a-fA-F]{32,})?$`)

// podScope is what a container may refer to.
type podScope struct {
	volumes sets.Set[string]
	claims  sets.Set[string]
	spec    *corev1.PodSpec
}

func containersOf(pod *corev1.PodSpec) iter.Seq[*corev1.Container] {
	return func(yield func(*corev1.Container) bool) {
		for _, list := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

func containerName(container *corev1.Container) string { return container.Name }

// container reports whether the container's resources are countable.
func (c *checker) container(path *field.Path, container *corev1.Container, pod podScope) bool {
	c.requiredFormat(path.Child("name"), container.Name, content.IsDNS1123Label)
	c.image(path.Child("image"), container.Image)
	c.pullPolicy(path.Child("imagePullPolicy"), container.ImagePullPolicy)
	oneOf(c, path.Child("terminationMessagePolicy"), &container.TerminationMessagePolicy,
		"", corev1.TerminationMessageReadFile, corev1.TerminationMessageFallbackToLogsOnError)
	c.ports(path.Child("ports"), container.Ports, pod.spec.HostNetwork)
	c.env(path.Child("env"), container.Env)
	for i, variable := range container.Env {
		if variable.ValueFrom != nil && variable.ValueFrom.FileKeyRef != nil {
			c.envFileVolume(path.Child("env").Index(i).Child("valueFrom", "fileKeyRef", "volumeName"), variable.ValueFrom.FileKeyRef.VolumeName, pod.spec)
		}
	}
	c.envFrom(path.Child("envFrom"), container.EnvFrom)
	c.mounts(path, container, pod)
	c.securityContext(path.Child("securityContext"), container.SecurityContext, pod.spec)
	c.probes(path, container, pod.spec)
	c.restartRules(path, container)
	c.resizePolicy(path.Child("resizePolicy"), container.ResizePolicy, pod.spec)
	c.containerClaims(path.Child("resources", "claims"), container.Resources.Claims, pod.claims)
	return c.resources(path.Child("resources"), &container.Resources)
}

func (c *checker) image(path *field.Path, image string) {
	switch {
	case image == "":
		c.incomplete(field.Required(path, "the container has no image"))
	case len(image) > maxNameLength || !imageReference.MatchString(image):
		c.incomplete(field.Invalid(path, image, "must be an image reference such as registry.example.com/team/name:tag, with a lower-case name and no spaces"))
	}
}

func (c *checker) pullPolicy(path *field.Path, policy corev1.PullPolicy) {
	oneOf(c, path, &policy, "", corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever)
}

func protocolOf(port *corev1.ContainerPort) corev1.Protocol {
	return cmp.Or(port.Protocol, corev1.ProtocolTCP)
}

func (c *checker) ports(path *field.Path, ports []corev1.ContainerPort, hostNetwork bool) {
	uniqueKeys(c, path, ports, "", func(p *corev1.ContainerPort) string { return fmt.Sprint(p.ContainerPort, "/", protocolOf(p)) })
	names := sets.New[string]()
	for i := range ports {
		port, path := &ports[i], path.Index(i)
		c.optionalFormat(path.Child("name"), port.Name, utilvalidation.IsValidPortName)
		if port.Name != "" && names.Has(port.Name) {
			c.add(field.Duplicate(path.Child("name"), port.Name))
		}
		names.Insert(port.Name)
		between(c, path.Child("containerPort"), &port.ContainerPort, 1, maxPort)
		between(c, path.Child("hostPort"), &port.HostPort, 0, maxPort)
		oneOf(c, path.Child("protocol"), &port.Protocol, "", corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP)
		if hostNetwork && port.HostPort != 0 && port.HostPort != port.ContainerPort {
			c.invalid(path.Child("hostPort"), port.HostPort, "must equal containerPort under hostNetwork")
		}
	}
}

// hostPorts checks that no two containers bind the same port of the node.
func (c *checker) hostPorts(path *field.Path, pod *corev1.PodSpec) {
	bound := sets.New[corev1.ContainerPort]()
	for i := range pod.Containers {
		for j, port := range pod.Containers[i].Ports {
			if pod.HostNetwork {
				port.HostPort = port.ContainerPort
			}
			key := corev1.ContainerPort{HostIP: port.HostIP, HostPort: port.HostPort, Protocol: protocolOf(&port)}
			if port.HostPort != 0 && bound.Has(key) {
				c.add(field.Duplicate(path.Index(i).Child("ports").Index(j).Child("hostPort"), port.HostPort))
			}
			bound.Insert(key)
		}
	}
}

func (c *checker) restartRules(path *field.Path, container *corev1.Container) {
	oneOf(c, path.Child("restartPolicy"), container.RestartPolicy,
		corev1.ContainerRestartPolicyAlways, corev1.ContainerRestartPolicyOnFailure, corev1.ContainerRestartPolicyNever)
	if len(container.RestartPolicyRules) > 0 && container.RestartPolicy == nil {
		c.add(field.Required(path.Child("restartPolicy"), "must be set together with restartPolicyRules"))
	}
	path = path.Child("restartPolicyRules")
	c.maxItems(path, len(container.RestartPolicyRules), maxRestartRules)
	for i, rule := range container.RestartPolicyRules {
		oneOf(c, path.Index(i).Child("action"), &rule.Action, corev1.ContainerRestartRuleActionRestart, corev1.ContainerRestartRuleActionRestartAllContainers)
		codes := path.Index(i).Child("exitCodes")
		if rule.ExitCodes == nil {
			c.add(field.Required(codes, ""))
			continue
		}
		oneOf(c, codes.Child("operator"), &rule.ExitCodes.Operator, corev1.ContainerRestartRuleOnExitCodesOpIn, corev1.ContainerRestartRuleOnExitCodesOpNotIn)
		c.maxItems(codes.Child("values"), len(rule.ExitCodes.Values), maxExitCodes)
		uniqueKeys(c, codes.Child("values"), rule.ExitCodes.Values, "", func(code *int32) string { return fmt.Sprint(*code) })
	}
}

func (c *checker) resizePolicy(path *field.Path, policies []corev1.ContainerResizePolicy, pod *corev1.PodSpec) {
	uniqueKeys(c, path, policies, "resourceName", func(p *corev1.ContainerResizePolicy) string { return string(p.ResourceName) })
	for i, policy := range policies {
		oneOf(c, path.Index(i).Child("resourceName"), &policy.ResourceName, corev1.ResourceCPU, corev1.ResourceMemory)
		allowed := []corev1.ResourceResizeRestartPolicy{corev1.NotRequired}
		if pod.RestartPolicy != corev1.RestartPolicyNever {
			allowed = append(allowed, corev1.RestartContainer)
		}
		oneOf(c, path.Index(i).Child("restartPolicy"), &policy.RestartPolicy, allowed...)
	}
}

// initContainer adds the rules for one that runs to completion before the others.
func (c *checker) initContainer(path *field.Path, container *corev1.Container) {
	if ptr.Deref(container.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways {
		return
	}
	if count(container.Lifecycle != nil, container.LivenessProbe != nil, container.ReadinessProbe != nil, container.StartupProbe != nil) > 0 {
		c.forbidden(path, "an init container may have probes and lifecycle hooks only with restartPolicy Always")
	}
	if container.RestartPolicy != nil {
		c.warn(path.Child("restartPolicy"), "values other than Always need Kubernetes 1.35 or later")
	}
}

func (c *checker) probes(path *field.Path, container *corev1.Container, pod *corev1.PodSpec) {
	c.probe(path.Child("readinessProbe"), container.ReadinessProbe)
	if probe := container.ReadinessProbe; probe != nil && probe.TerminationGracePeriodSeconds != nil {
		c.forbidden(path.Child("readinessProbe", "terminationGracePeriodSeconds"), "a readiness probe terminates nothing")
	}
	c.fatalProbe(path.Child("livenessProbe"), container.LivenessProbe)
	c.fatalProbe(path.Child("startupProbe"), container.StartupProbe)
	if hooks := container.Lifecycle; hooks != nil {
		c.hook(path.Child("lifecycle", "postStart"), hooks.PostStart, pod)
		c.hook(path.Child("lifecycle", "preStop"), hooks.PreStop, pod)
	}
}

// fatalProbe checks a probe whose failure kills the container.
func (c *checker) fatalProbe(path *field.Path, probe *corev1.Probe) {
	c.probe(path, probe)
	if probe != nil && probe.SuccessThreshold > 1 {
		c.invalid(path.Child("successThreshold"), probe.SuccessThreshold, "must be 1")
	}
}

func (c *checker) probe(path *field.Path, probe *corev1.Probe) {
	if probe == nil {
		return
	}
	c.exactlyOne(path, "exec, httpGet, tcpSocket or grpc", probe.Exec != nil, probe.HTTPGet != nil, probe.TCPSocket != nil, probe.GRPC != nil)
	c.actions(path, probe.Exec, probe.HTTPGet, probe.TCPSocket)
	if probe.GRPC != nil {
		between(c, path.Child("grpc", "port"), &probe.GRPC.Port, 1, maxPort)
	}
	atLeast(c, path.Child("initialDelaySeconds"), &probe.InitialDelaySeconds, 0)
	atLeast(c, path.Child("timeoutSeconds"), &probe.TimeoutSeconds, 0)
	atLeast(c, path.Child("periodSeconds"), &probe.PeriodSeconds, 0)
	atLeast(c, path.Child("successThreshold"), &probe.SuccessThreshold, 0)
	atLeast(c, path.Child("failureThreshold"), &probe.FailureThreshold, 0)
	atLeast(c, path.Child("terminationGracePeriodSeconds"), probe.TerminationGracePeriodSeconds, 1)
}

func (c *checker) hook(path *field.Path, hook *corev1.LifecycleHandler, pod *corev1.PodSpec) {
	if hook == nil {
		return
	}
	c.exactlyOne(path, "exec, httpGet, tcpSocket or sleep", hook.Exec != nil, hook.HTTPGet != nil, hook.TCPSocket != nil, hook.Sleep != nil)
	c.actions(path, hook.Exec, hook.HTTPGet, hook.TCPSocket)
	grace := ptr.Deref(pod.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	if sleep := hook.Sleep; sleep != nil && (sleep.Seconds < 0 || sleep.Seconds > grace) {
		c.incomplete(field.Invalid(path.Child("sleep", "seconds"), sleep.Seconds, fmt.Sprintf("must be between 0 and the pod's terminationGracePeriodSeconds of %d", grace)).
			WithOrigin(originGracePeriod))
	}
}

func (c *checker) actions(path *field.Path, exec *corev1.ExecAction, get *corev1.HTTPGetAction, socket *corev1.TCPSocketAction) {
	if exec != nil && len(exec.Command) == 0 {
		c.add(field.Required(path.Child("exec", "command"), ""))
	}
	if get != nil {
		path := path.Child("httpGet")
		c.portReference(path.Child("port"), get.Port)
		oneOf(c, path.Child("scheme"), &get.Scheme, "", corev1.URISchemeHTTP, corev1.URISchemeHTTPS)
		for i, header := range get.HTTPHeaders {
			c.format(path.Child("httpHeaders").Index(i).Child("name"), header.Name, utilvalidation.IsHTTPHeaderName)
		}
	}
	if socket != nil {
		c.portReference(path.Child("tcpSocket", "port"), socket.Port)
	}
}

func (c *checker) portReference(path *field.Path, port intstr.IntOrString) {
	if port.Type == intstr.String {
		c.format(path, port.StrVal, utilvalidation.IsValidPortName)
	} else {
		between(c, path, &port.IntVal, 1, maxPort)
	}
}
