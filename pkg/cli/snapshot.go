package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
)

// MPI knows its replicated jobs by these names.
const (
	launcherStep = "launcher"
	nodeStep     = "node"
)

// snapshot is one job and what belongs to it, at one moment.
type snapshot struct {
	job     *trainer.TrainJob
	deleted bool
	// jobSet, service and workload are nil if there is none or it is not known.
	jobSet   *jobsetv1alpha2.JobSet
	service  *corev1.Service
	workload *workload
	steps    []*step
	// warnings holds the latest Warning event about each object.
	warnings map[types.UID]*corev1.Event
	// existing holds every pod with the job's name on it, whoever owns it.
	existing sets.Set[types.UID]
	notes    []string

	jobSetKnown, podsKnown, workloadKnown bool
}

// step is one replicated job.
type step struct {
	name           string
	replicas       int
	podsPerReplica int
	trains         bool
	// firstRank is the rank of the step's first pod, if ranked.
	firstRank int
	ranked    bool
	jobs      []*batchv1.Job
	// pods are ordered by index, then by age.
	pods []*member
}

// member is a pod with its place in the job.
type member struct {
	*corev1.Pod
	step *step
	// index counts through all the replicas of the step.
	index int
	// replaced is true of a pod whose place a newer one has taken.
	replaced bool
}

func (s *snapshot) over() bool {
	return s.deleted || finished(s.job)
}

func (s *snapshot) step(name string) *step {
	for _, st := range s.steps {
		if st.name == name {
			return st
		}
	}
	return nil
}

func (s *snapshot) stepNames() []string {
	names := make([]string, len(s.steps))
	for i, st := range s.steps {
		names[i] = st.name
	}
	return names
}

func (s *snapshot) ranks() int {
	ranks := 0
	for _, st := range s.steps {
		if st.ranked {
			ranks += st.size()
		}
	}
	return ranks
}

func (st *step) size() int {
	return st.replicas * st.podsPerReplica
}

// number is the pod's rank, or its index in a step without ranks.
func (m *member) number() int {
	return m.step.firstRank + m.index
}

// label names a pod by its place, as the Python SDK names steps.
func (m *member) label() string {
	if !m.step.ranked && m.step.size() == 1 {
		return m.step.name
	}
	return fmt.Sprintf("%s-%d", m.step.name, m.number())
}

// adopt sorts into steps those of the Jobs and pods that belong to the job.
func (s *snapshot) adopt(jobs []*batchv1.Job, jobsKnown bool, pods []*corev1.Pod) {
	s.planSteps()
	ownJobs := map[types.UID]bool{}
	slices.SortFunc(jobs, func(a, b *batchv1.Job) int { return cmp.Compare(a.Name, b.Name) })
	for _, job := range jobs {
		if owner := metav1.GetControllerOfNoCopy(job); owner != nil && s.fromOwnJobSet(job, owner.UID) {
			ownJobs[job.UID] = true
			st := s.stepOf(job, int(ptr.Deref(job.Spec.Parallelism, 1)))
			st.jobs = append(st.jobs, job)
		}
	}
	slices.SortFunc(pods, func(a, b *corev1.Pod) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(endOrder(a), endOrder(b)), cmp.Compare(a.Name, b.Name))
	})
	s.existing = sets.New[types.UID]()
	for _, pod := range pods {
		s.existing.Insert(pod.UID)
		owner := metav1.GetControllerOfNoCopy(pod)
		if owner != nil && (ownJobs[owner.UID] || !jobsKnown && s.fromOwnJobSet(pod, types.UID(pod.Labels[jobsetv1alpha2.JobSetUIDKey]))) {
			st := s.stepOf(pod, completionIndex(pod)+1)
			st.pods = append(st.pods, &member{Pod: pod, step: st})
		}
	}
	for _, st := range s.steps {
		st.placePods()
	}
}

// endOrder puts a failed pod before a replacement made in the same second.
func endOrder(pod *corev1.Pod) int {
	if pod.Status.Phase == corev1.PodFailed || pod.DeletionTimestamp != nil {
		return 0
	}
	return 1
}

// fromOwnJobSet reports whether the JobSet that made child is this job's. For
// a user who may not read JobSets, age at least rules out an earlier job of
// the same name.
func (s *snapshot) fromOwnJobSet(child metav1.Object, jobSet types.UID) bool {
	if s.jobSetKnown {
		return s.jobSet != nil && s.jobSet.UID == jobSet
	}
	return !child.GetCreationTimestamp().Time.Before(s.job.CreationTimestamp.Time)
}

func (s *snapshot) planSteps() {
	if s.jobSet == nil {
		for _, status := range s.job.Status.JobsStatus {
			s.steps = append(s.steps, &step{name: status.Name})
		}
		return
	}
	for i := range s.jobSet.Spec.ReplicatedJobs {
		replicated := &s.jobSet.Spec.ReplicatedJobs[i]
		s.steps = append(s.steps, &step{
			name:           replicated.Name,
			replicas:       int(replicated.Replicas),
			podsPerReplica: int(ptr.Deref(replicated.Template.Spec.Completions, ptr.Deref(replicated.Template.Spec.Parallelism, 1))),
			trains:         replicated.Template.Labels[trainer.StepLabel] == trainer.TrainerStep,
		})
	}
}

// stepOf finds the step of a Job or pod. Without the JobSet, the step's shape
// is pieced together from such children.
func (s *snapshot) stepOf(child metav1.Object, podsPerReplica int) *step {
	labels := child.GetLabels()
	st := s.step(labels[jobsetv1alpha2.ReplicatedJobNameKey])
	if st == nil {
		st = &step{name: labels[jobsetv1alpha2.ReplicatedJobNameKey]}
		s.steps = append(s.steps, st)
	}
	if s.jobSet == nil {
		st.replicas = max(st.replicas, number(labels[jobsetv1alpha2.ReplicatedJobReplicas]), 1)
		st.podsPerReplica = max(st.podsPerReplica, podsPerReplica)
		st.trains = st.trains || labels[trainer.StepLabel] == trainer.TrainerStep
	}
	return st
}

// placePods expects the pods in order of age.
func (st *step) placePods() {
	for _, m := range st.pods {
		m.index = number(m.Labels[jobsetv1alpha2.JobIndexKey])*st.podsPerReplica + completionIndex(m.Pod)
	}
	slices.SortStableFunc(st.pods, func(a, b *member) int { return cmp.Compare(a.index, b.index) })
	for i, m := range st.pods {
		// The pods of a Job that is not Indexed share an index, and all count.
		_, indexed := m.Annotations[batchv1.JobCompletionIndexAnnotation]
		m.replaced = indexed && i+1 < len(st.pods) && st.pods[i+1].index == m.index
	}
}

func completionIndex(pod *corev1.Pod) int {
	return number(pod.Annotations[batchv1.JobCompletionIndexAnnotation])
}

// number reads a count that a controller wrote, and is 0 if there is none.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return max(n, 0)
}

// assignRanks numbers the pods that train. An MPI launcher that counts as a
// node is the first, wherever the runtime lists it.
func (s *snapshot) assignRanks(pinned *v1alpha1.TrainingRuntime) {
	// Without the runtime, the names of the steps have to tell.
	mpi, launcherIsNode := s.step(launcherStep) != nil, false
	if pinned != nil {
		mpi = pinned.Spec.MLPolicy != nil && pinned.Spec.MLPolicy.MPI != nil
		launcherIsNode = mpi && ptr.Deref(pinned.Spec.MLPolicy.MPI.RunLauncherAsNode, false)
	}
	byName := mpi || !slices.ContainsFunc(s.steps, func(st *step) bool { return st.trains })
	next := 0
	rank := func(st *step) {
		st.ranked, st.firstRank = true, next
		next += st.size()
	}
	if launcher := s.step(launcherStep); launcher != nil && launcherIsNode {
		rank(launcher)
	}
	for _, st := range s.steps {
		if byName && st.name == nodeStep || !byName && st.trains {
			rank(st)
		}
	}
}
