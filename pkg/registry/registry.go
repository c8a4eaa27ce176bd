// Package registry joins the storage of jobs, runtimes and runtime revisions
// into the resources of each served API version, and gives the embedded
// controller read access that bypasses HTTP.
package registry

import (
	"context"
	"maps"

	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/progress"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/revision"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/trainingruntime"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/trainjob"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
)

// Options configures a Registry.
type Options struct {
	RESTOptions generic.RESTOptionsGetter
	// Render must equal the controller's settings, or an accepted job might not run.
	Render render.Settings
	// Host is the cluster that this server extends.
	Host kubernetes.Interface
	// HostMetadata reads the owners of pods that report progress.
	HostMetadata metadata.Interface
}

// Registry is all that the server stores.
type Registry struct {
	revisions *revision.Store
	runtimes  *trainingruntime.Storage
	jobs      *trainjob.Storage
	progress  *progress.REST
}

// New opens the storage and starts to fill its watch caches.
func New(opts Options) (*Registry, error) {
	revisions, err := revision.Open(opts.RESTOptions)
	if err != nil {
		return nil, err
	}
	runtimes, err := trainingruntime.NewStorage(opts.RESTOptions)
	if err != nil {
		revisions.Close()
		return nil, err
	}
	jobs, err := trainjob.NewStorage(trainjob.Options{
		RESTOptions:     opts.RESTOptions,
		Render:          opts.Render,
		Runtimes:        runtimes,
		Revisions:       revisions,
		Events:          opts.Host.CoreV1(),
		PriorityClasses: opts.Host.SchedulingV1().PriorityClasses(),
	})
	if err != nil {
		runtimes.Destroy()
		revisions.Close()
		return nil, err
	}
	reports := progress.NewREST(jobs.Status(), opts.HostMetadata)
	return &Registry{revisions: revisions, runtimes: runtimes, jobs: jobs, progress: reports}, nil
}

// Storage returns the resources and subresources of one served version.
func (r *Registry) Storage(version string) map[string]rest.Storage {
	resources := r.jobs.Resources(version)
	resources["trainjobs/progress"] = r.progress
	maps.Copy(resources, r.runtimes.Resources())
	return resources
}

// Jobs lists and watches *trainer.TrainJob in the watch cache. What their
// fields point to is shared with that cache and must not be changed.
func (r *Registry) Jobs() cache.ListerWatcher {
	return r.jobs.ListerWatcher()
}

// Pinned returns the runtime as it was when job was created. It is read-only.
func (r *Registry) Pinned(ctx context.Context, job *trainer.TrainJob) (*trainer.Runtime, error) {
	rev, err := r.revisions.Get(ctx, job)
	if err != nil {
		return nil, err
	}
	return rev.Runtime, nil
}

// CollectRevisions deletes the revisions that no job is pinned to, until ctx
// ends. One replica is enough, and several do no harm.
func (r *Registry) CollectRevisions(ctx context.Context) {
	r.revisions.Collect(ctx, r.jobs)
}

// Destroy stores the progress reports that are held back, and releases the storage.
func (r *Registry) Destroy() {
	r.progress.Flush()
	r.jobs.Destroy()
	r.runtimes.Destroy()
	r.revisions.Close()
}
