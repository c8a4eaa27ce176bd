package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/tools/cache"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// arrivals carries the time at which each new JobSet was seen.
type arrivals <-chan time.Time

// watchJobSets reports up to count new JobSets in a namespace, until ctx ends.
func (r *run) watchJobSets(ctx context.Context, namespace string, count int) (arrivals, error) {
	client, err := metadata.NewForConfig(r.user.Config)
	if err != nil {
		return nil, err
	}
	jobSets := jobsetv1alpha2.GroupVersion.WithResource("jobsets")
	informer := metadatainformer.NewFilteredMetadataInformer(client, jobSets, namespace, 0, nil, func(*metav1.ListOptions) {}).Informer()
	seen := make(chan time.Time, count)
	if _, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: func(any) { seen <- time.Now() }}); err != nil {
		return nil, err
	}
	go informer.RunWithContext(ctx)
	if !cache.WaitForCacheSync(ctx.Done(), informer.HasSynced) {
		return nil, ctx.Err()
	}
	return seen, nil
}

// last waits for count more JobSets, and returns when the last one came.
func (a arrivals) last(ctx context.Context, count int) (last time.Time, err error) {
	for ; count > 0; count-- {
		select {
		case last = <-a:
		case <-ctx.Done():
			return last, ctx.Err()
		case <-time.After(cluster.Patience):
			return last, fmt.Errorf("%d JobSets never came", count)
		}
	}
	return last, nil
}

// burstResult is what a burst cost.
type burstResult struct {
	*batch
	// took runs from the first create to the last JobSet.
	took time.Duration
	// cpu is that of every process of the cluster, until all of them are quiet again.
	cpu time.Duration
}

func (r *run) submit(ctx context.Context, j job, count int) (result burstResult, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if result.batch, err = r.newBatch(ctx, j); err != nil {
		return result, err
	}
	jobSets, err := r.watchJobSets(ctx, result.namespace, count)
	if err != nil {
		return result, err
	}
	before, err := r.cpuTime(r.cluster.Processes()...)
	if err != nil {
		return result, err
	}
	start := time.Now()
	if _, err := r.inParallel(ctx, 0, count, result.create); err != nil {
		return result, err
	}
	end, err := jobSets.last(ctx, count)
	if err != nil {
		return result, err
	}
	if err := r.settle(ctx); err != nil {
		return result, err
	}
	after, err := r.cpuTime(r.cluster.Processes()...)
	result.took, result.cpu = end.Sub(start), after-before
	return result, err
}

func (r *run) recordBurst(ctx context.Context, what string, j job, count int) (burstResult, error) {
	result, err := r.submit(ctx, j, count)
	if err == nil {
		r.record(fmt.Sprintf("Burst of %d %s, first create to last JobSet", count, what), perSecond, float64(count)/result.took.Seconds())
	}
	return result, err
}

func (r *run) torchBurst(ctx context.Context) error {
	result, err := r.recordBurst(ctx, "Torch jobs", torchJob(), r.burst)
	if err != nil {
		return err
	}
	cpu := inMilliseconds(result.cpu) / float64(r.burst)
	r.record("Control-plane CPU a job", milliseconds, cpu)
	r.results.add("Control-plane CPU a job, above that of its JobSet", millisecondsAboveFloor, r.side, cpu)
	return nil
}

func (r *run) mpiBurst(ctx context.Context) error {
	_, err := r.recordBurst(ctx, "MPI jobs", mpiJob(), r.samples)
	return err
}

func (r *run) scriptBurst(ctx context.Context) error {
	_, err := r.recordBurst(ctx, "jobs with a 100 KB script", scriptJob(), r.samples)
	return err
}

func (r *run) latency(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	b, err := r.newBatch(ctx, torchJob())
	if err != nil {
		return err
	}
	jobSets, err := r.watchJobSets(ctx, b.namespace, 2*r.samples)
	if err != nil {
		return err
	}
	answered, arrived, err := r.oneAtATime(ctx, jobSets, 0, b.create)
	if err != nil {
		return err
	}
	r.record("One create, to its JobSet, p50", milliseconds, arrived)
	r.record("One create, p50", milliseconds, answered)
	if answered, _, err = r.oneAtATime(ctx, jobSets, r.samples, b.apply); err != nil {
		return err
	}
	r.record("One apply, p50", milliseconds, answered)
	return errors.Join(r.settle(ctx), r.recordTime(ctx, "One GET, p50", r.samples, b.get))
}

// oneAtATime submits jobs to a quiet cluster, and returns the median milliseconds to the answer and to the JobSet.
func (r *run) oneAtATime(ctx context.Context, jobSets arrivals, first int, submit operation) (answered, arrived float64, err error) {
	// Long enough for the controllers to finish with the job before.
	const pause = 60 * time.Millisecond
	var answers, arrivals []float64
	for i := range r.samples {
		start := time.Now()
		if err := submit(ctx, first+i); err != nil {
			return 0, 0, err
		}
		answers = append(answers, inMilliseconds(time.Since(start)))
		end, err := jobSets.last(ctx, 1)
		if err != nil {
			return 0, 0, err
		}
		arrivals = append(arrivals, inMilliseconds(end.Sub(start)))
		time.Sleep(pause)
	}
	return median(answers), median(arrivals), nil
}
