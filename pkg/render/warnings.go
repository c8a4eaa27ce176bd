package render

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// warnOfUnusedInput names what the job or its runtime asks for and will not get.
func (d *draft) warnOfUnusedInput() {
	switch {
	case len(d.trainers) > 1 && d.policy.MPI == nil:
		d.warn(runtimeRefField, "%d jobs are labelled as the trainer; only the first, %q, gets the job's numNodes and the framework's variables", len(d.trainers), d.workers.Name)
	case len(d.trainers) > 0:
	case d.policy.MPI != nil:
		if len(d.trainer.Command)+len(d.trainer.Args) > 0 || len(d.trainer.Env) > 0 && !d.launcherIsNode {
			d.warn(trainerField, "command, args and env may go unused, because no job of the runtime is labelled %s=%s", trainer.StepLabel, trainer.TrainerStep)
		}
	case d.job.Spec.Trainer != nil || d.runtime.MLPolicy != nil:
		d.warn(runtimeRefField, "no job is labelled %s=%s, so mlPolicy and spec.trainer have no effect", trainer.StepLabel, trainer.TrainerStep)
	}

	if d.trainer.NumProcPerNode != nil && d.policy.Torch == nil && d.policy.MPI == nil && d.policy.Flux == nil {
		d.warn(trainerField.Child("numProcPerNode"), "has no effect, because only Torch, MPI and Flux start several processes on a node")
	}
	if d.counted && d.trainer.NumNodes == nil {
		if written := d.workers.Template.Spec.Parallelism; written != nil && *written > 1 && templatePods(d.workers) != d.workerPods() {
			d.warn(runtimeRefField, "the parallelism of job %q gives way to mlPolicy.numNodes, which is %d", d.workers.Name, d.nodes)
		}
	}

	for i := range d.jobs() {
		kept := podOf(&d.jobs()[i]).Tolerations
		written := podOf(&d.runtime.Template.Spec.ReplicatedJobs[i]).Tolerations
		if dropped := firstDroppedToleration(written, kept); dropped != nil {
			d.warn(runtimeRefField, "a patch replaces the tolerations of job %q, and drops the runtime's toleration of %q", d.jobs()[i].Name, dropped.Key)
		}
	}
}

// warnOfExclusiveClaims names each claim that several pods of a job mount, though only one at a time can.
func (d *draft) warnOfExclusiveClaims() {
	exclusive := sets.New[string]()
	for _, policy := range d.plan.JobSet.Spec.VolumeClaimPolicies {
		for i := range policy.Templates {
			if slices.Contains(policy.Templates[i].Spec.AccessModes, corev1.ReadWriteOncePod) {
				exclusive.Insert(policy.Templates[i].Name)
			}
		}
	}
	for i := range d.jobs() {
		job := &d.jobs()[i]
		if c := nodeContainer(job); c != nil && templatePods(job) > 1 {
			if at := slices.IndexFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return exclusive.Has(m.Name) }); at >= 0 {
				d.warn(runtimeRefField, "claim %q is ReadWriteOncePod, so only one pod of job %q runs at a time", c.VolumeMounts[at].Name, job.Name)
			}
		}
	}
}

func firstDroppedToleration(written, kept []corev1.Toleration) *corev1.Toleration {
	keptKeys := positionsByKey(kept, func(t *corev1.Toleration) string { return t.Key })
	at := slices.IndexFunc(written, func(t corev1.Toleration) bool {
		_, found := keptKeys[t.Key]
		return !found
	})
	if at < 0 {
		return nil
	}
	return &written[at]
}
