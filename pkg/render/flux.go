package render

import (
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/template"

	corev1 "k8s.io/api/core/v1"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

const (
	fluxInstaller = "flux-installer"
	fluxScriptDir = "/etc/flux-config"
	fluxViewImage = "ghcr.io/converged-computing/flux-view-ubuntu:tag-jammy"
)

var (
	//go:embed flux/*.sh
	fluxFiles   embed.FS
	fluxScripts = template.Must(template.New("").Funcs(template.FuncMap{
		// A JSON string is also a TOML string, and is always one line.
		"toml": func(text string) (string, error) {
			quoted, err := json.Marshal(text)
			return string(quoted), err
		},
		"shell": func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" },
	}).ParseFS(fluxFiles, "flux/*.sh"))
)

// fluxInstance is what the scripts are filled in from.
type fluxInstance struct {
	Lead, Hosts, Domain       string
	Device, QueuePolicy       string
	Cores, GPUs               string // of one host, as ID sets
	Nodes, Tasks, GPUsPerTask int64
}

// flux starts a Flux broker in every pod, and runs the command through the first.
func flux(d *draft) {
	c := nodeContainer(d.workers)
	if d.policy.Flux == nil || c == nil {
		return
	}
	pod := podOf(d.workers)
	d.requireOneReplica("Flux", d.workers)
	d.expectAddresses("Flux")
	if pod.HostNetwork {
		d.warn(runtimeRefField, "under hostNetwork a pod has its node's host name, by which a Flux broker cannot find its rank")
	}
	if containerNamed(pod.InitContainers, fluxInstaller) != nil {
		d.refuseRuntime(fmt.Sprintf("job %q has an init container %q, a name that is reserved for Flux", d.workers.Name, fluxInstaller))
	}

	instance, scripts := d.fluxInstance(c), map[string]string{}
	for _, name := range []string{"init.sh", "entrypoint.sh"} {
		var script strings.Builder
		if err := fluxScripts.ExecuteTemplate(&script, name, instance); err != nil {
			d.refuse(field.InternalError(runtimeRefField, err))
		}
		scripts[name] = script.String()
	}
	shared := d.mountFluxVolumes(pod, c, scripts)
	pod.InitContainers = append(pod.InitContainers, corev1.Container{
		Name:         fluxInstaller,
		Image:        d.fluxSetting(c, "FLUX_VIEW_IMAGE", fluxViewImage),
		Command:      []string{"/bin/bash", fluxScriptDir + "/init.sh"},
		VolumeMounts: shared,
		// The broker must own the directories that the installer makes.
		SecurityContext: c.SecurityContext.DeepCopy(),
	})

	if len(c.Command) > 0 && strings.ContainsAny(c.Command[0], " \t\n") {
		d.warn(trainerField.Child("command"), "the program's name holds white space and is not split; give each word as an entry of its own")
	}
	c.Command = slices.Concat([]string{"/bin/bash", fluxScriptDir + "/entrypoint.sh"}, c.Command)
	d.failFluxAsOne()
}

func (d *draft) fluxInstance(c *corev1.Container) fluxInstance {
	tasks := max(int64(ptr.Deref(cmp.Or(d.trainer.NumProcPerNode, d.policy.Flux.NumProcPerNode), 1)), 1)
	if d.gpus > tasks && d.gpus%tasks != 0 {
		d.warn(trainerField.Child("numProcPerNode"), "%d tasks leave %d of a node's %d GPUs idle", tasks, d.gpus%tasks, d.gpus)
	}
	return fluxInstance{
		Lead:        d.hostname(d.workers, 0),
		Hosts:       d.hostPrefix(d.workers) + "[" + idSet(d.nodes) + "]",
		Domain:      d.podDomain(),
		Device:      d.fluxSetting(c, "FLUX_NETWORK_DEVICE", "eth0"),
		QueuePolicy: d.fluxSetting(c, "FLUX_QUEUE_POLICY", "fcfs"),
		Cores:       idSet(tasks),
		GPUs:        idSet(d.gpus),
		Nodes:       d.nodes,
		Tasks:       d.nodes * tasks,
		GPUsPerTask: d.gpus / tasks,
	}
}

// idSet is Flux's notation for the first count IDs.
func idSet(count int64) string {
	switch count {
	case 0:
		return ""
	case 1:
		return "0"
	default:
		return fmt.Sprintf("0-%d", count-1)
	}
}

// fluxSetting reads a variable of the job, or else of the runtime's container.
func (d *draft) fluxSetting(c *corev1.Container, name, fallback string) string {
	for _, v := range slices.Concat(d.trainer.Env, c.Env) {
		if v.Name != name {
			continue
		}
		if v.ValueFrom != nil {
			d.warn(trainerField.Child("env"), "%s is needed before any pod exists, so its valueFrom is ignored and %q is used", name, fallback)
		}
		return cmp.Or(v.Value, fallback)
	}
	return fallback
}

// mountFluxVolumes returns the mounts that the installer needs too.
func (d *draft) mountFluxVolumes(pod *corev1.PodSpec, c *corev1.Container, scripts map[string]string) []corev1.VolumeMount {
	configMap := d.addConfigMap("-flux-entrypoint", scripts)
	install := corev1.VolumeMount{Name: "flux-install", MountPath: "/mnt/flux"}
	config := corev1.VolumeMount{Name: configMap, MountPath: fluxScriptDir, ReadOnly: true}
	if len(config.Name) > utilvalidation.DNS1123LabelMaxLength {
		config.Name = "flux-entrypoint"
	}
	name := d.job.Name
	secret := d.addSecret("-flux-curve", corev1.SecretTypeOpaque, func() (map[string][]byte, error) { return generateCurveCert(name) })

	mountVolume(pod, c, install, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	mountVolume(pod, c, corev1.VolumeMount{Name: "spack-install", MountPath: "/opt/software"}, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	mountVolume(pod, c, config, corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
		LocalObjectReference: corev1.LocalObjectReference{Name: configMap},
		DefaultMode:          new(int32(0o755)),
	}})
	mountVolume(pod, c, corev1.VolumeMount{Name: "flux-curve", MountPath: "/curve", ReadOnly: true}, corev1.VolumeSource{
		Secret: &corev1.SecretVolumeSource{SecretName: secret, DefaultMode: keyFileMode(pod, runsAsRoot(pod, c, true))},
	})
	if !hasMountAt(c, "/dev/shm") {
		mountVolume(pod, c, corev1.VolumeMount{Name: "shared-memory", MountPath: "/dev/shm"}, corev1.VolumeSource{
			EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory},
		})
	}
	return []corev1.VolumeMount{install, config}
}

// failFluxAsOne stops Kubernetes from retrying the lead alone. Its followers
// exit cleanly when the command ends, however it ends, so a restarted lead
// would wait for them forever.
func (d *draft) failFluxAsOne() {
	spec := &d.workers.Template.Spec
	switch retries := cmp.Or(spec.BackoffLimitPerIndex, spec.BackoffLimit); {
	case d.nodes == 1:
	case retries == nil:
		spec.BackoffLimit = new(int32(0))
	case *retries > 0:
		d.warn(runtimeRefField, "job %q retries single pods, but a restarted Flux lead waits for followers that have exited; use backoffLimit 0 and failurePolicy.maxRestarts", d.workers.Name)
	}
}
