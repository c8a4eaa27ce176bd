package render

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// torch sets the variables from which torchrun takes its options.
func torch(d *draft) {
	c := nodeContainer(d.workers)
	if d.policy.Torch == nil || c == nil {
		return
	}
	d.requireOneReplica("Torch", d.workers)
	d.expectAddresses("Torch")

	processes := numberVar("PET_NPROC_PER_NODE", d.torchProcesses())
	if d.trainer.NumProcPerNode == nil && d.gpus > 0 {
		processes.Value = "auto"
	}
	if d.trainer.NumProcPerNode == nil && d.gpus == 0 && len(c.Resources.Claims) > 0 {
		d.warn(trainerField.Child("numProcPerNode"), "is unset and devices from resource claims cannot be counted, so Torch starts one process for each CPU: %s", processes.Value)
	}
	shape := []corev1.EnvVar{numberVar("PET_NNODES", d.nodes), processes, indexVar("PET_NODE_RANK")}
	master := []corev1.EnvVar{{Name: "PET_MASTER_ADDR", Value: d.address(d.workers, 0)}, numberVar("PET_MASTER_PORT", rendezvousPort)}
	env := slices.Concat(shape, master)
	d.reserve("Torch", env)

	if d.isTorchTune() {
		setEnv(c, shape...)
		d.completeTuneCommand(c)
	} else {
		setEnv(c, env...)
	}
	openRendezvousPort(c)
	if injection := d.policy.Torch.EnvInjection; injection != nil {
		for _, target := range injection.Targets {
			d.injectEnv(target, env)
		}
	}
}

// torchProcesses is how many processes torchrun starts on a node.
func (d *draft) torchProcesses() int64 {
	if d.trainer.NumProcPerNode != nil {
		return int64(*d.trainer.NumProcPerNode)
	}
	return cmp.Or(d.gpus, d.cpus, 1)
}

func (d *draft) injectEnv(target trainer.EnvInjectionTarget, env []corev1.EnvVar) {
	job := jobNamed(d.jobs(), target.JobName)
	if job == nil {
		d.refuseRuntime(fmt.Sprintf("mlPolicy.torch.envInjection names job %q, which the runtime lacks", target.JobName))
		return
	}
	for _, name := range target.ContainerNames {
		c := cmp.Or(containerNamed(podOf(job).Containers, name), containerNamed(podOf(job).InitContainers, name))
		if c == nil {
			d.refuseRuntime(fmt.Sprintf("mlPolicy.torch.envInjection names container %q, which job %q lacks", name, job.Name))
			continue
		}
		setEnv(c, env...)
	}
}
