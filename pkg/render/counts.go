package render

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/validation"
)

// sizeJobs writes the layout's counts into the replicated jobs.
func (d *draft) sizeJobs() {
	if d.nodes > validation.MaxNodes {
		d.refuse(field.Invalid(numNodesField, d.nodes, fmt.Sprintf("must be at most %d%s", validation.MaxNodes, d.countOrigin())))
		return
	}
	for i := range d.jobs() {
		job := &d.jobs()[i]
		spec := &job.Template.Spec
		switch {
		case job == d.workers && d.counted:
			d.sizeWorkers()
		case job == d.launcher, d.policy.MPI != nil && isTrainer(job) && job != d.workers:
			setPods(spec, 1)
		case isTrainer(job) && d.runtime.MLPolicy != nil && job != d.workers:
			setPods(spec, max(int64(ptr.Deref(d.policy.NumNodes, 1))/replicasOf(job), 1))
		case job == d.workers && d.policy.MPI != nil:
			// Every host of the hostfile must be up at once.
			setPods(spec, templatePods(job)/replicasOf(job))
		default:
			spec.Parallelism = new(max(ptr.Deref(spec.Parallelism, 1), 1))
			spec.Completions = new(max(ptr.Deref(spec.Completions, *spec.Parallelism), 1))
		}
	}
}

func setPods(spec *batchv1.JobSpec, pods int64) {
	spec.Parallelism, spec.Completions = new(int32(pods)), new(int32(pods))
}

func (d *draft) sizeWorkers() {
	pods, replicas := d.workerPods(), replicasOf(d.workers)
	// A framework that needs one replica says so itself, which is the better advice.
	oneReplica := d.policy.Torch != nil || d.policy.XGBoost != nil || d.policy.Flux != nil || d.policy.MPI != nil
	if pods%replicas != 0 && !oneReplica {
		d.refuse(field.Invalid(numNodesField, d.nodes,
			fmt.Sprintf("must be a multiple of %d, the replicas of the runtime's job %q%s", replicas, d.workers.Name, d.countOrigin())))
	}
	setPods(&d.workers.Template.Spec, pods/replicas)
	if pods == 0 {
		d.retireWorkers()
	}
}

// countOrigin explains an error about a count that the job does not state.
func (d *draft) countOrigin() string {
	if d.trainer.NumNodes != nil {
		return ""
	}
	return " (this count comes from the runtime)"
}

// requireOneReplica is for frameworks that rank a pod by its index in its Job.
func (d *draft) requireOneReplica(framework string, job *jobsetv1alpha2.ReplicatedJob) {
	if job != nil && job.Replicas > 1 {
		d.refuseRuntime(fmt.Sprintf("job %q has %d replicas, but %s allows only 1; add nodes with numNodes", job.Name, job.Replicas, framework))
	}
}

// retireWorkers hands the workers' duties to a launcher that is the only node.
// Their Job stays, with no pods, and succeeds at once: that releases whatever
// depends on it, and Kueue, which waits for every Job of the runtime.
func (d *draft) retireWorkers() {
	d.workers.Template.Spec.SuccessPolicy = nil
	d.workers.Template.Spec.MaxFailedIndexes = nil

	spec := &d.plan.JobSet.Spec
	if spec.Coordinator != nil && spec.Coordinator.ReplicatedJob == d.workers.Name {
		spec.Coordinator = &jobsetv1alpha2.Coordinator{ReplicatedJob: d.launcher.Name}
	}
	// That early success must not be the JobSet's.
	success := spec.SuccessPolicy
	if success == nil {
		return
	}
	targets := success.TargetReplicatedJobs
	if len(targets) == 0 && success.Operator == jobsetv1alpha2.OperatorAny {
		for i := range d.jobs() {
			targets = append(targets, d.jobs()[i].Name)
		}
	}
	if slices.Contains(targets, d.workers.Name) {
		targets = slices.DeleteFunc(targets, func(name string) bool { return name == d.workers.Name || name == d.launcher.Name })
		success.TargetReplicatedJobs = append(targets, d.launcher.Name)
	}
}
