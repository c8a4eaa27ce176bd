package render

import (
	"cmp"
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// MPI finds its two replicated jobs by name, not by label.
const (
	launcherJobName = "launcher"
	workerJobName   = "node"
)

// layout says which replicated jobs train, and on how many nodes. Nothing else decides that.
type layout struct {
	// trainers carry the trainer label.
	trainers []*jobsetv1alpha2.ReplicatedJob
	// workers is the job that the node count scales, if there is one.
	workers *jobsetv1alpha2.ReplicatedJob
	// launcher is nil except under MPI.
	launcher       *jobsetv1alpha2.ReplicatedJob
	launcherIsNode bool
	// main is the job that stands for the nodes even where the runtime marks
	// none. It is nil only if there are no jobs.
	main *jobsetv1alpha2.ReplicatedJob

	// nodes includes a launcher that is one.
	nodes int64
	// counted is false if the workers keep their template's size.
	counted bool
}

func layoutOf(jobs []jobsetv1alpha2.ReplicatedJob, numNodes *int32, policy *trainer.MLPolicy) layout {
	l := layout{trainers: jobsOfStep(jobs, trainer.TrainerStep)}
	if len(jobs) == 0 {
		return l
	}
	isMPI := policy != nil && policy.MPI != nil
	switch {
	case isMPI:
		l.workers, l.launcher = jobNamed(jobs, workerJobName), jobNamed(jobs, launcherJobName)
		l.launcherIsNode = ptr.Deref(policy.MPI.RunLauncherAsNode, false) && l.launcher != nil
	case len(l.trainers) > 0:
		l.workers = l.trainers[0]
	}
	l.main = cmp.Or(l.workers, l.launcher, jobNamed(jobs, workerJobName), &jobs[len(jobs)-1])
	if l.workers == nil {
		l.nodes = templatePods(l.main)
		if l.main == l.launcher {
			l.nodes = 1
		}
		return l
	}

	if numNodes == nil && policy != nil && len(l.trainers) > 0 {
		numNodes = policy.NumNodes
		// The default of one node yields to MPI workers that state their own size.
		if numNodes == nil && (!isMPI || l.workers.Template.Spec.Parallelism == nil) {
			numNodes = new(int32(1))
		}
	}
	if l.counted = numNodes != nil; l.counted {
		l.nodes = max(int64(*numNodes), 1)
	} else {
		l.nodes = templatePods(l.workers) + l.launcherNodes()
	}
	if l.workerPods() == 0 {
		l.main = l.launcher
	}
	return l
}

func (l *layout) launcherNodes() int64 {
	if l.launcherIsNode {
		return 1
	}
	return 0
}

func (l *layout) workerPods() int64 {
	if l.workers == nil {
		return 0
	}
	return l.nodes - l.launcherNodes()
}

// isNode says whether the job's pods get what is given per node.
func (l *layout) isNode(job *jobsetv1alpha2.ReplicatedJob) bool {
	if job == l.launcher {
		return l.launcherIsNode
	}
	return job == l.workers || l.launcher == nil && l.workers != nil && isTrainer(job) && isTrainer(l.workers)
}

// nodeResources are those of one node's container, once the job's are laid over them.
func (l *layout) nodeResources(perNode *corev1.ResourceRequirements) corev1.ResourceRequirements {
	c := nodeContainer(l.main)
	switch {
	case c == nil:
		return corev1.ResourceRequirements{}
	case l.isNode(l.main):
		return mergeResources(c.Resources, perNode)
	default:
		return c.Resources
	}
}

func isTrainer(job *jobsetv1alpha2.ReplicatedJob) bool {
	return job.Template.Labels[trainer.StepLabel] == trainer.TrainerStep
}

func replicasOf(job *jobsetv1alpha2.ReplicatedJob) int64 {
	return max(int64(job.Replicas), 1)
}

// templatePods is how many pods the job's template runs at a time.
func templatePods(job *jobsetv1alpha2.ReplicatedJob) int64 {
	return replicasOf(job) * max(int64(ptr.Deref(job.Template.Spec.Parallelism, 1)), 1)
}

// Size is how large a job is.
type Size struct {
	Nodes       int32
	GPUsPerNode int64
}

// SizeOf gives the size that Render would, without building anything.
func SizeOf(job *trainer.TrainJob, rt *trainer.TrainingRuntimeSpec) Size {
	own := ptr.Deref(job.Spec.Trainer, trainer.Trainer{})
	l := layoutOf(patchTemplate(rt.Template, job.Spec.Patches).Spec.ReplicatedJobs, own.NumNodes, rt.MLPolicy)
	return Size{Nodes: int32(min(l.nodes, math.MaxInt32)), GPUsPerNode: gpusOf(l.nodeResources(own.ResourcesPerNode))}
}
