package render

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/validation"
)

// NeedsLiveRuntime reports whether an update must also pass AdmitQueued: it
// queues a job, or reshapes, places or starts a queued one. Stopping a job, and
// the clearing of its placement that follows, are never in doubt.
func NeedsLiveRuntime(job, old *trainer.TrainJob) bool {
	switch {
	case !job.Queued() || old.Status.FinalCondition() != nil:
		return false
	case !old.Queued() || (old.Spec.Suspended() && !job.Spec.Suspended()):
		return true
	}
	return !validation.SameTemplate(job, old) && (job.PlacedByKueue() || !old.PlacedByKueue())
}

// AdmitQueued checks that Kueue, which sizes a job by itself from the live
// runtime, reserves all that the job runs from its pinned one. AdmitJob calls
// it for new jobs, whose old is nil.
func AdmitQueued(job, old *trainer.TrainJob, pinned, live *trainer.Runtime, s Settings) (warnings []string, errs field.ErrorList) {
	errs = unknownToKueue(job, s.Paths)
	if len(errs) == 0 && old != nil && !old.Queued() && job.PlacedByKueue() {
		// Kueue took the job without a label, and its write has just dropped them.
		errs = unknownToKueue(old, s.Paths)
	}
	// Kueue admits nothing without the live runtime.
	if len(errs) > 0 || pinned == nil || live == nil {
		return nil, errs
	}
	d := resolve(job, &pinned.Spec, s)
	d.plan.Warnings = nil
	d.compareWithKueue(&live.Spec)
	if len(d.errs) > 0 && !equality.Semantic.DeepEqual(pinned.Spec, live.Spec) {
		fault, _, _ := strings.Cut(d.errs[0].Detail, remedySeparator)
		return nil, field.ErrorList{field.Forbidden(runtimeRefField, "the runtime has changed since this job was created, and "+fault+
			remedySeparator+"undo that change, or submit a copy with kubectl trainjob rerun")}
	}
	return d.plan.Warnings, d.errs
}

// unknownToKueue finds the fields that Kueue's types lack. It neither counts
// them nor keeps them when it writes the job back.
func unknownToKueue(job *trainer.TrainJob, paths validation.PatchPaths) (errs field.ErrorList) {
	refuse := func(set bool, path *field.Path, remedy string) {
		if set {
			errs = append(errs, field.Forbidden(path, "Kueue does not know this field, and would drop it on admission"+remedySeparator+remedy))
		}
	}
	const inRuntime = "set it in the runtime instead"
	refuse(job.Spec.Trainer != nil && len(job.Spec.Trainer.ResourceClaimsPerNode) > 0, trainerField.Child("resourceClaimsPerNode"), "declare the claims in the runtime instead")
	for i, patch := range job.Spec.Patches {
		for j, jobPatch := range patch.Jobs {
			pod, path := ptr.Deref(jobPatch.Pod, trainer.PodPatch{}), paths.Pod(i, j)
			refuse(pod.SchedulerName != nil, path.Child("schedulerName"), inRuntime)
			refuse(pod.TerminationGracePeriodSeconds != nil, path.Child("terminationGracePeriodSeconds"), inRuntime)
			refuse(len(pod.ResourceClaims) > 0, path.Child("resourceClaims"), inRuntime)
			for k, container := range pod.InitContainers {
				refuse(container.Resources != nil, path.Child("initContainers").Index(k).Child("resources"), inRuntime)
			}
			for k, container := range pod.Containers {
				refuse(container.Resources != nil, path.Child("containers").Index(k).Child("resources"), "use spec.trainer.resourcesPerNode for a node, or "+inRuntime)
			}
		}
	}
	return errs
}

// remedySeparator stands between what is wrong and the spelling that works.
const remedySeparator = "; to queue this job, "

func (d *draft) refuseToQueue(path *field.Path, fault, remedy string) {
	d.refuse(field.Forbidden(path, fault+remedySeparator+remedy))
}

func (d *draft) compareWithKueue(live *trainer.TrainingRuntimeSpec) {
	policy := ptr.Deref(live.MLPolicy, trainer.MLPolicy{})
	if mpi := policy.MPI; mpi != nil && mpi.MPIImplementation != "" && mpi.MPIImplementation != trainer.MPIImplementationOpenMPI {
		d.refuseToQueue(runtimeRefField, fmt.Sprintf("Kueue cannot size a job with mpiImplementation %s", mpi.MPIImplementation), "use a runtime with OpenMPI")
	}
	if policy.Flux != nil && d.trainer.NumNodes == nil {
		d.refuseToQueue(numNodesField, "Kueue cannot size a Flux job that states no node count", fmt.Sprintf("set spec.trainer.numNodes to %d", d.nodes))
	}
	podSets := kueuePodSets(d.job, live)
	for i := range d.jobs() {
		job := &d.jobs()[i]
		if podSet, found := podSets[job.Name]; found && len(podSets) == len(d.jobs()) {
			d.comparePodSet(job, podSet)
		} else {
			d.refuseToQueue(runtimeRefField, "Kueue expects other replicated jobs", "use the runtime that Kueue reads")
			return
		}
	}
}

func (d *draft) comparePodSet(job *jobsetv1alpha2.ReplicatedJob, podSet kueuePodSet) {
	if replicasOf(job) != podSet.jobs {
		d.refuseToQueue(runtimeRefField, fmt.Sprintf("Kueue would wait for exactly %d of the %d Jobs of %q to be ready", podSet.jobs, replicasOf(job), job.Name),
			fmt.Sprintf("give that job replicas: 1 in the runtime, or remove its %s label and set its parallelism", trainer.StepLabel))
		return
	}
	spec := &job.Template.Spec
	pods := replicasOf(job) * int64(min(ptr.Deref(spec.Parallelism, 1), ptr.Deref(spec.Completions, 1)))
	count := fmt.Sprintf("Kueue reserves for %d pods of %q, which runs %d", podSet.pods, job.Name, pods)
	switch {
	case pods > podSet.pods:
		d.refuseToQueue(numNodesField, count, fmt.Sprintf("set spec.trainer.numNodes to %d", d.nodes))
	case pods < podSet.pods:
		d.warn(runtimeRefField, "%s, so some quota will lie idle", count)
	}

	var short []string
	requests := effectiveRequests(podOf(job))
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		if needed, reserved := requests[name], podSet.requests[name]; pods > 0 && needed.Cmp(reserved) > 0 {
			short = append(short, fmt.Sprintf("%s of %s %s", &reserved, &needed, name))
		}
	}
	if len(short) == 0 {
		return
	}
	remedy := "leave spec.trainer.resourcesPerNode out and set the resources on the runtime's containers"
	if c := nodeContainer(job); c != nil && podSet.perNode && d.isNode(job) {
		whole, _ := json.Marshal(corev1.ResourceRequirements{Requests: c.Resources.Requests, Limits: c.Resources.Limits})
		remedy = "repeat what the runtime asks for, by setting spec.trainer.resourcesPerNode to " + string(whole)
	}
	d.refuseToQueue(trainerField.Child("resourcesPerNode"), fmt.Sprintf("Kueue reserves only %s for each pod of %q", strings.Join(short, " and "), job.Name), remedy)
}

// kueuePodSet is what Kueue expects of one replicated job.
type kueuePodSet struct {
	jobs, pods int64
	requests   corev1.ResourceList
	// perNode says that Kueue takes resourcesPerNode for this job's resources.
	perNode bool
}

// kueuePodSets sizes a job as Kueue v0.17 does. test/kueue holds it against
// the Workloads of the real one.
func kueuePodSets(job *trainer.TrainJob, rt *trainer.TrainingRuntimeSpec) map[string]kueuePodSet {
	own, policy := ptr.Deref(job.Spec.Trainer, trainer.Trainer{}), ptr.Deref(rt.MLPolicy, trainer.MLPolicy{})
	launcherIsNode := policy.MPI != nil && ptr.Deref(policy.MPI.RunLauncherAsNode, false)
	jobs := patchTemplate(rt.Template, job.Spec.Patches).Spec.ReplicatedJobs
	firstTrainer := slices.IndexFunc(jobs, func(job jobsetv1alpha2.ReplicatedJob) bool { return isTrainer(&job) })

	podSets := make(map[string]kueuePodSet, len(jobs))
	for i := range jobs {
		job := jobs[i].DeepCopy()
		isWorkers := policy.MPI != nil && job.Name == workerJobName
		count := ptr.Deref(job.Template.Spec.Parallelism, 1)
		switch {
		case own.NumNodes != nil && isWorkers && launcherIsNode:
			count = max(*own.NumNodes-1, 1)
		case own.NumNodes != nil && (isWorkers || (policy.MPI == nil && i == firstTrainer)):
			count = *own.NumNodes
		case isTrainer(job) && rt.MLPolicy != nil:
			count = ptr.Deref(policy.NumNodes, 1)
		}
		podSet := kueuePodSet{jobs: replicasOf(job), perNode: isTrainer(job) || (isWorkers && launcherIsNode)}
		switch job.Template.Labels[trainer.StepLabel] {
		case trainer.TrainerStep, trainer.DatasetInitializerStep, trainer.ModelInitializerStep:
			podSet.jobs = 1
		}
		// Kueue replaces the container's resources where we merge.
		if c := nodeContainer(job); c != nil && podSet.perNode && own.ResourcesPerNode != nil {
			c.Resources = *own.ResourcesPerNode
		}
		podSet.pods, podSet.requests = podSet.jobs*int64(count), effectiveRequests(podOf(job))
		podSets[job.Name] = podSet
	}
	return podSets
}

// IsExpandedCommand reports whether command is what TorchTune or Flux makes of written.
func IsExpandedCommand(command, written []string) bool {
	if slices.Equal(written, tuneCommand) && slices.Contains(command, "--config") {
		return len(command) > len(written) && slices.Equal(command[:len(written)], written)
	}
	return len(command) == 3 && command[1] == fluxScriptDir+"/entrypoint.sh" && !slices.Equal(command, written)
}
