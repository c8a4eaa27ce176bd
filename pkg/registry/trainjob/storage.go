// Package trainjob stores and serves TrainJob with its status, scale, render
// and runtime subresources. A write is accepted only if the job renders against
// its pinned runtime, which is chosen by the request that creates the job.
package trainjob

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/generic"
	genericregistry "k8s.io/apiserver/pkg/registry/generic/registry"
	"k8s.io/apiserver/pkg/registry/rest"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	schedulingv1client "k8s.io/client-go/kubernetes/typed/scheduling/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/validation"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/revision"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/table"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
)

const resource = "trainjobs"

// Runtimes finds the runtime for a new job.
type Runtimes interface {
	// Current returns nil if ref names no runtime for a job in ctx's namespace.
	Current(ctx context.Context, ref trainer.RuntimeRef) (*revision.Revision, error)
}

// Options configures a Storage.
type Options struct {
	RESTOptions     generic.RESTOptionsGetter
	Render          render.Settings
	Runtimes        Runtimes
	Revisions       *revision.Store
	PriorityClasses schedulingv1client.PriorityClassInterface
	Events          corev1client.EventsGetter
}

// Storage holds the jobs.
type Storage struct {
	opts  Options
	store *genericregistry.Store
}

// NewStorage opens the jobs.
func NewStorage(opts Options) (*Storage, error) {
	rules := newStrategy(opts)
	store := &genericregistry.Store{
		NewFunc:                   func() runtime.Object { return &trainer.TrainJob{} },
		NewListFunc:               func() runtime.Object { return &trainer.TrainJobList{} },
		DefaultQualifiedResource:  trainer.Resource(resource),
		SingularQualifiedResource: trainer.Resource("trainjob"),
		CreateStrategy:            rules,
		DeleteStrategy:            rules,
		TableConvertor:            tableConvertor{opts.Revisions},
	}
	if err := store.CompleteWithOptions(&generic.StoreOptions{RESTOptions: opts.RESTOptions, AttrFunc: selectable}); err != nil {
		return nil, fmt.Errorf("opening %s: %w", resource, err)
	}
	store.Storage.Storage = pinningStorage{store.Storage.Storage, opts.Revisions}
	return &Storage{opts: opts, store: store}, nil
}

// Resources returns the resource and its subresources, whose errors name
// fields as the given API version spells them.
func (s *Storage) Resources(version string) map[string]rest.Storage {
	opts := s.opts
	opts.Render.Paths = validation.PatchPathsFor(version)
	rules := newStrategy(opts)

	main := *s.store
	main.CreateStrategy, main.UpdateStrategy, main.ResetFieldsStrategy = rules, rules, rules
	main.BeginCreate, main.BeginUpdate = rules.beginCreate, rules.beginUpdate
	jobs := &jobREST{&main}
	pins := pinReader{jobs, opts.Revisions}

	return map[string]rest.Storage{
		resource:              jobs,
		resource + "/status":  s.Status(),
		resource + "/scale":   &scaleREST{pins, version},
		resource + "/render":  &renderREST{pins, opts.Render},
		resource + "/runtime": &runtimeREST{pinReader: pins},
	}
}

// Destroy releases the storage.
func (s *Storage) Destroy() {
	s.store.Destroy()
}

type jobREST struct {
	*genericregistry.Store
}

var (
	_ rest.StandardStorage    = &jobREST{}
	_ rest.ShortNamesProvider = &jobREST{}
	_ rest.CategoriesProvider = &jobREST{}
)

func (*jobREST) ShortNames() []string { return []string{"tj"} }
func (*jobREST) Categories() []string { return []string{table.Category} }

func (r *jobREST) Create(ctx context.Context, obj runtime.Object, validate rest.ValidateObjectFunc, options *metav1.CreateOptions) (runtime.Object, error) {
	ctx, cancel := withPin(ctx)
	defer cancel()
	return r.Store.Create(ctx, obj, validate, options)
}

func (r *jobREST) Update(ctx context.Context, name string, objInfo rest.UpdatedObjectInfo, validateCreate rest.ValidateObjectFunc, validateUpdate rest.ValidateObjectUpdateFunc, forceAllowCreate bool, options *metav1.UpdateOptions) (runtime.Object, bool, error) {
	ctx, cancel := withPin(ctx)
	defer cancel()
	return r.Store.Update(ctx, name, rest.WrapUpdatedObjectInfo(objInfo, keepTTLOnPut, keepCommandOnPut), validateCreate, validateUpdate, forceAllowCreate, options)
}
