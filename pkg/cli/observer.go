package cli

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
)

const (
	// settleTime gathers a burst of changes into one snapshot.
	settleTime = 100 * time.Millisecond
	// tick is the longest time between snapshots, which keeps clocks moving.
	tick = time.Second
)

// scope is how much an observer reads besides the job.
type scope int

const (
	jobOnly scope = iota
	podsOnly
	// podsAndCauses adds the events, Service and Workload that explain a wait.
	podsAndCauses
)

// observer reads a job and what belongs to it, with the same few requests
// whatever the job's size.
type observer struct {
	cluster *cluster
	// served is the job as last seen.
	served *v1alpha1.TrainJob
	// pinned is nil if it could not be read, for the reason in pinnedErr.
	pinned    *v1alpha1.TrainingRuntime
	pinnedErr error

	job, jobSet, jobs, pods, events, service, workloads *mirror
}

// observe reads the job that arg names. It fails only if the job itself cannot be read.
func (p *plugin) observe(ctx context.Context, arg string, wanted scope) (*observer, error) {
	c, err := p.connect()
	if err != nil {
		return nil, err
	}
	job, err := c.job(ctx, arg)
	if err != nil {
		return nil, err
	}
	o := &observer{cluster: c, served: job}
	var pinning sync.WaitGroup
	if wanted >= podsOnly {
		o.mirrorPods()
		pinning.Go(func() { o.pinned, o.pinnedErr = c.pinnedRuntime(ctx, job.Name) })
	}
	if wanted >= podsAndCauses {
		o.mirrorCauses()
	}
	o.load(ctx)
	pinning.Wait()

	o.job = mirrorOne("the TrainJob", job.Name, func(ctx context.Context) (runtime.Object, error) {
		return c.jobs().Get(ctx, job.Name, metav1.GetOptions{})
	}, c.jobs().Watch)
	return o, o.job.replace(job)
}

func (o *observer) mirrorPods() {
	c, name := o.cluster, o.served.Name
	jobSets := c.dynamic.Resource(jobsetv1alpha2.GroupVersion.WithResource("jobsets")).Namespace(c.namespace)
	o.jobSet = mirrorOne("JobSets", name, func(ctx context.Context) (runtime.Object, error) {
		return jobSets.Get(ctx, name, metav1.GetOptions{})
	}, jobSets.Watch)

	named := metav1.ListOptions{LabelSelector: jobsetv1alpha2.JobSetNameKey + "=" + name}
	jobs, pods := c.batch.Jobs(c.namespace), c.core.Pods(c.namespace)
	o.jobs = mirrorList("Jobs", named, jobs.List, jobs.Watch)
	o.pods = mirrorList("pods", named, pods.List, pods.Watch)
}

func (o *observer) mirrorCauses() {
	events := o.cluster.core.Events(o.cluster.namespace)
	o.events = mirrorList("events", metav1.ListOptions{FieldSelector: "type=" + corev1.EventTypeWarning}, events.List, events.Watch)
	services, name := o.cluster.core.Services(o.cluster.namespace), o.served.Name
	o.service = mirrorOne("Services", name, func(ctx context.Context) (runtime.Object, error) {
		return services.Get(ctx, name, metav1.GetOptions{})
	}, services.Watch)
	if queueOf(o.served) != "" {
		workloads := o.cluster.workloads()
		o.workloads = mirrorList("Kueue's Workloads", workloadsOf(o.served), workloads.List, workloads.Watch)
	}
}

func (o *observer) mirrors() []*mirror {
	return slices.DeleteFunc([]*mirror{o.job, o.jobSet, o.jobs, o.pods, o.events, o.service, o.workloads}, func(m *mirror) bool { return m == nil })
}

func (o *observer) load(ctx context.Context) {
	var loading sync.WaitGroup
	for _, m := range o.mirrors() {
		loading.Go(func() { m.load(ctx) })
	}
	loading.Wait()
}

// follow shows snapshots as things change, up to and including one that is over.
func (o *observer) follow(ctx context.Context, show func(*snapshot) error) error {
	s, err := o.snapshot()
	if err != nil {
		return err
	}
	if !s.over() {
		if err := o.showUntilOver(ctx, show); err != nil {
			return err
		}
		// Watches keep no order among themselves, so news of the pods may lag the job's end.
		o.load(ctx)
		if s, err = o.snapshot(); err != nil {
			return err
		}
	}
	return show(s)
}

func (o *observer) showUntilOver(ctx context.Context, show func(*snapshot) error) error {
	var following sync.WaitGroup
	defer following.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	changes := make(chan struct{}, 1)
	for _, m := range o.mirrors() {
		following.Go(func() {
			m.follow(ctx, func() {
				select {
				case changes <- struct{}{}:
				default:
				}
			})
		})
	}
	for {
		s, err := o.snapshot()
		if err != nil || s.over() {
			return err
		}
		if err := show(s); err != nil {
			return err
		}
		select {
		case <-changes:
		case <-time.After(tick):
		}
		if !pause(ctx, settleTime) {
			return ctx.Err()
		}
	}
}

// snapshot assembles what is known now.
func (o *observer) snapshot() (*snapshot, error) {
	jobs, _ := contents[*v1alpha1.TrainJob](o.job)
	// A later job of the same name is another job.
	current := slices.IndexFunc(jobs, func(job *v1alpha1.TrainJob) bool { return job.UID == o.served.UID })
	if current >= 0 {
		o.served = jobs[current]
	} else if last, ok := o.job.lastDeparted().(*v1alpha1.TrainJob); ok && last.UID == o.served.UID {
		// A job with a time to live of 0 can finish and go between two snapshots.
		o.served = last
	}
	job, err := internalJob(o.served)
	if err != nil {
		return nil, err
	}
	s := &snapshot{job: job, deleted: current < 0}

	jobSets, jobSetKnown, err := decodedContents[jobsetv1alpha2.JobSet](o.jobSet)
	if err != nil {
		return nil, err
	}
	for _, jobSet := range jobSets {
		if metav1.IsControlledBy(jobSet, job) {
			s.jobSet = jobSet
		}
	}
	s.jobSetKnown = jobSetKnown
	batchJobs, jobsKnown := contents[*batchv1.Job](o.jobs)
	pods, podsKnown := contents[*corev1.Pod](o.pods)
	s.podsKnown = podsKnown
	s.adopt(batchJobs, jobsKnown, pods)
	s.assignRanks(o.pinned)

	events, _ := contents[*corev1.Event](o.events)
	s.warnings = latestByObject(events)
	if services, _ := contents[*corev1.Service](o.service); len(services) > 0 {
		s.service = services[0]
	}
	workloads, workloadKnown, err := decodedContents[workload](o.workloads)
	if err != nil {
		return nil, err
	}
	s.workload, s.workloadKnown = currentWorkload(workloads), workloadKnown
	s.notes = o.notes(s)
	return s, nil
}

// notes say what the snapshot lacks, and why.
func (o *observer) notes(s *snapshot) []string {
	var notes []string
	note := func(what string, err error, consequence string) {
		if apierrors.IsForbidden(err) {
			notes = append(notes, fmt.Sprintf("You may not read %s here, so %s.", what, consequence))
		} else if err != nil {
			notes = append(notes, fmt.Sprintf("Cannot read %s, so %s: %v", what, consequence, err))
		}
	}
	consequences := map[*mirror]string{
		o.job:       "this may be out of date",
		o.jobSet:    "pods are matched by name and age, not by owner",
		o.jobs:      "pods are matched by their labels",
		o.pods:      "their state is missing",
		o.events:    "quota and volume trouble may be missing",
		o.workloads: "the reason for a wait in the queue is missing",
	}
	for _, m := range o.mirrors() {
		if consequence, matters := consequences[m]; matters {
			note(m.resource, m.problem(), consequence)
		}
	}
	if s.step(launcherStep) != nil {
		note("trainjobs/runtime", o.pinnedErr, "ranks leave out the launcher")
	}
	return notes
}

// decodedContents is contents for a mirror of the dynamic client.
func decodedContents[T any](m *mirror) ([]*T, bool, error) {
	items, known := contents[*unstructured.Unstructured](m)
	decoded, err := decodeAll[T](items)
	return decoded, known, err
}

func decodeAll[T any](items []*unstructured.Unstructured) ([]*T, error) {
	decoded := make([]*T, len(items))
	for i, item := range items {
		decoded[i] = new(T)
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, decoded[i]); err != nil {
			return nil, fmt.Errorf("reading %s %s: %w", item.GetKind(), item.GetName(), err)
		}
	}
	return decoded, nil
}

func latestByObject(events []*corev1.Event) map[types.UID]*corev1.Event {
	latest := map[types.UID]*corev1.Event{}
	for _, event := range events {
		about := event.InvolvedObject.UID
		if other := latest[about]; other == nil || lastSeen(event).After(lastSeen(other)) ||
			lastSeen(event).Equal(lastSeen(other)) && event.Name > other.Name {
			latest[about] = event
		}
	}
	return latest
}

// lastSeen reads the fields of both the old and the new events API.
func lastSeen(event *corev1.Event) time.Time {
	switch {
	case event.Series != nil:
		return event.Series.LastObservedTime.Time
	case !event.LastTimestamp.IsZero():
		return event.LastTimestamp.Time
	default:
		return event.EventTime.Time
	}
}
