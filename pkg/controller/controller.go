// Package controller turns TrainJobs into JobSets and their companions, and
// reports back. It runs two loops for each job. The children loop takes the one
// step that nextStep asks for, and is the only one to write children. The
// status loop mirrors the JobSet and keeps the deadline and the time to live.
// They are apart so that a host that refuses or delays a child cannot keep a
// job from saying so. Both decide from a ledger that watches keep current, and
// every write that could do harm on stale knowledge carries a precondition.
package controller

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	jobsetclient "sigs.k8s.io/jobset/client-go/clientset/versioned/typed/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/generated/clientset/versioned"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
)

// taskTimeout outlasts the 30 seconds that the host allows a webhook, so that
// the host's error, which names the webhook, is the one that users see.
const taskTimeout = time.Minute

// Options are the controller's sources and sinks.
type Options struct {
	// Jobs lists and watches *trainer.TrainJob. The objects are never changed.
	Jobs cache.ListerWatcher
	// Pinned returns the runtime that a job was created with.
	Pinned func(context.Context, *trainer.TrainJob) (*trainer.Runtime, error)
	// Client reaches this server, so that admission sees status writes and deletions.
	Client versioned.Interface
	// Host reaches the cluster's own API server. It should have no rate limit.
	Host *rest.Config
	// Render is what admission renders with.
	Render render.Settings
}

// Controller reconciles every TrainJob of the cluster.
type Controller struct {
	options  Options
	jobs     jobStore
	host     kubernetes.Interface
	jobSets  jobsetclient.JobsetV1alpha2Interface
	metadata metadata.Interface

	ledger  *ledger
	queue   *scheduler
	watches watches
	// active is false until the ledger can be trusted to know every JobSet, or
	// the host is known to have none.
	active           atomic.Bool
	jobSetAPIMissing atomic.Bool
	pendingEvents    atomic.Int32
	// lastCounted is in Unix nanoseconds.
	lastCounted atomic.Int64
}

// New makes a controller that can be run once.
func New(options Options) (*Controller, error) {
	c := &Controller{options: options, jobs: loopback{options.Client}, ledger: newLedger()}
	if err := c.connect(options.Host); err != nil {
		return nil, fmt.Errorf("making clients for the host: %w", err)
	}
	c.queue = newScheduler()
	c.watches = c.newWatches()
	return c, nil
}

func (c *Controller) connect(host *rest.Config) error {
	host = rest.CopyConfig(host)
	host.ContentType, host.AcceptContentTypes = runtime.ContentTypeJSON, runtime.ContentTypeJSON
	// Admission has already shown warnings to the job's author, who can act on them.
	host.WarningHandlerWithContext = rest.NoWarnings{}
	client, err := rest.HTTPClientFor(host)
	if err != nil {
		return err
	}
	if c.jobSets, err = jobsetclient.NewForConfigAndClient(host, client); err != nil {
		return err
	}
	if c.metadata, err = metadata.NewForConfigAndClient(host, client); err != nil {
		return err
	}
	host.ContentType, host.AcceptContentTypes = runtime.ContentTypeProtobuf, runtime.ContentTypeProtobuf
	c.host, err = kubernetes.NewForConfigAndClient(host, client)
	return err
}

// Run reconciles until ctx ends, and returns once nothing of it still writes.
func (c *Controller) Run(ctx context.Context) error {
	jobsCollector.ledger.Store(c.ledger)
	defer jobsCollector.ledger.CompareAndSwap(c.ledger, nil)

	var running sync.WaitGroup
	running.Go(func() { c.watch(ctx) })
	c.queue.run(ctx, c.perform)
	running.Wait()
	return nil
}

func (c *Controller) perform(ctx context.Context, t task) {
	ctx, cancel := context.WithTimeout(ctx, taskTimeout)
	defer cancel()
	if t.event != nil {
		c.writeEvent(ctx, t.event)
		return
	}
	r, exists := c.ledger.get(t.job)
	switch {
	case !exists:
	case t.loop == childrenLoop:
		c.syncChildren(ctx, r)
	default:
		c.syncStatus(ctx, r)
	}
}

// wake queues both loops after something changed about a job.
func (c *Controller) wake(name cache.ObjectName) {
	r, exists := c.ledger.get(name)
	if !exists || !c.active.Load() || r.needsNoAttention() {
		return
	}
	c.wakeChildren(r, nextStep(r, time.Now()))
	if status := (task{job: name, loop: statusLoop}); awaitsRecord(r) && r.statusFailures == 0 {
		c.queue.add(status, launching)
	} else {
		c.queue.addAfter(status, reporting, statusSettleTime)
	}
}

// wakeChildren queues a step at once, unless it is the one that is backing off.
func (c *Controller) wakeChildren(r record, due step) {
	if due != stepNone && !r.failure.repeats(due, r.job) {
		c.queue.add(task{job: r.name(), loop: childrenLoop}, launching)
	}
}

// retryNow cuts a job's backoff short, because what it waited for has happened.
func (c *Controller) retryNow(name cache.ObjectName) {
	if r, exists := c.ledger.get(name); exists && r.failure != nil {
		c.queue.add(task{job: name, loop: childrenLoop}, launching)
	}
}
