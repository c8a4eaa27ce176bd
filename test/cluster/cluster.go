// Package cluster runs a real Kubernetes control plane, JobSet, simulated nodes
// and trainjob-apiserver as local processes on loopback. `make up`, the tests
// and the benchmark all start their clusters with it. A cluster's whole state
// is one directory, so a later process can pick up where an earlier one left.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// Names of the processes that Up starts.
const (
	Etcd              = "etcd"
	Host              = "kube-apiserver"
	ControllerManager = "kube-controller-manager"
	Scheduler         = "kube-scheduler"
	Kwok              = "kwok"
	JobSet            = "jobset"
	Server            = "trainjob-apiserver"
)

// Options says where a cluster lives and how it differs from the default one.
// A change takes effect when the process that it concerns next starts.
type Options struct {
	// Dir holds all state. Start and Main fill in a temporary one.
	Dir string
	// Detach lets the processes outlive the one that starts them.
	Detach bool
	// Progress receives a line for each slow step.
	Progress io.Writer
	// HostArgs and ServerArgs follow the default flags of kube-apiserver and
	// trainjob-apiserver, and so override them.
	HostArgs, ServerArgs []string
	// NoServer leaves trainjob-apiserver and its manifests out.
	NoServer bool
	// NoNodes leaves the scheduler and the nodes out: pods stay Pending.
	NoNodes bool
	// Peer, with NoServer, runs Kubeflow Trainer in our place.
	Peer *Peer
	// PodStartup is how long a placed pod stays Pending, as if pulling its image.
	PodStartup time.Duration
}

// Cluster is a local cluster, running or not. Its Client is an administrator.
type Cluster struct {
	Options
	*Client

	ca *authority

	mu       sync.Mutex
	ports    map[string]int
	children map[string]*child
}

// New opens the cluster in opts.Dir, creating its keys on first use. It starts nothing.
func New(opts Options) (*Cluster, error) {
	dir, err := filepath.Abs(opts.Dir)
	if err != nil {
		return nil, err
	}
	// The directory holds keys, and may have been made by someone else's mkdir.
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.Chmod(dir, 0o700)); err != nil {
		return nil, err
	}
	// Processes are recognised by this path, so it must have one spelling.
	if opts.Dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	if opts.Progress == nil {
		opts.Progress = io.Discard
	}
	c := &Cluster{Options: opts, children: map[string]*child{}}
	if err := c.reservePorts(Etcd, peerPort(Etcd), Host, Kwok, JobSet, Server); err != nil {
		return nil, err
	}
	if err := c.createKeys(); err != nil {
		return nil, fmt.Errorf("creating keys: %w", err)
	}
	c.Client, err = c.certificateClient(c.Path("kubeconfig"), "admin", "system:masters")
	return c, err
}

// Path returns the path of a file in the cluster's directory.
func (c *Cluster) Path(elem ...string) string {
	return filepath.Join(c.Dir, filepath.Join(elem...))
}

// Up starts whatever is not running and returns when real requests work. If a
// process exits meanwhile, the error holds the end of its log.
func (c *Cluster) Up(ctx context.Context) error {
	stopped := func(name string) bool { return !c.Running(name) }
	found := slices.DeleteFunc(c.Processes(), stopped)
	err := c.up(ctx)
	if err != nil && slices.ContainsFunc(found, stopped) {
		// Someone had just signalled it, and it was still shutting down.
		return c.up(ctx)
	}
	return err
}

func (c *Cluster) up(ctx context.Context) error {
	tools := []string{Host, ControllerManager, "kubectl", Etcd, JobSet}
	workers := []func(context.Context) error{c.startJobSet}
	if !c.NoNodes {
		tools = append(tools, Scheduler, Kwok)
		workers = append(workers, c.startScheduler, c.startNodes)
	}
	if !c.NoServer {
		tools = append(tools, Server, Plugin)
		workers = append(workers, c.startServer)
	}
	if c.Peer != nil {
		workers = append(workers, c.startPeer)
	}
	if err := FetchTools(ctx, c.Progress, tools...); err != nil {
		return err
	}
	if err := c.startHost(ctx); err != nil {
		return err
	}
	err := together(workers, func(start func(context.Context) error) error { return start(ctx) })
	// The garbage collector and the quota controller look for new kinds only
	// every 30 seconds. Started last, they know ours from the beginning.
	return errors.Join(err, c.startControllerManager(ctx))
}

// Restart stops a process that Up started, and brings the cluster up again.
func (c *Cluster) Restart(ctx context.Context, name string) error {
	if err := c.Stop(name); err != nil {
		return err
	}
	return c.Up(ctx)
}

// Down stops every process, the host and its etcd last, and keeps all state.
func (c *Cluster) Down() error {
	clients := slices.DeleteFunc(c.Processes(), func(name string) bool { return name == Host || name == Etcd })
	return errors.Join(together(clients, c.Stop), c.Stop(Host), c.Stop(Etcd))
}

func together[T any](items []T, do func(T) error) error {
	errs := make([]error, len(items))
	var wg sync.WaitGroup
	for i, item := range items {
		wg.Go(func() { errs[i] = do(item) })
	}
	wg.Wait()
	return errors.Join(errs...)
}
