package trainjob

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	genericregistry "k8s.io/apiserver/pkg/registry/generic/registry"
	"k8s.io/apiserver/pkg/storage"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/revision"
)

// pin carries one request's revision through the generic store: from the Begin
// hooks, which may fail, past the strategy, which may not, to pinningStorage.
type pin struct {
	// revision is nil if the runtime does not exist.
	revision *revision.Revision
	// dryRun is set for updates only.
	dryRun bool
}

type pinKey struct{}

// withPin prepares ctx for a write to the main resource.
func withPin(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithValue(ctx, pinKey{}, &pin{}), revision.WriteWindow)
}

func pinOf(ctx context.Context) *pin {
	if p, ok := ctx.Value(pinKey{}).(*pin); ok {
		return p
	}
	return &pin{}
}

func runtimeOf(rev *revision.Revision) *trainer.Runtime {
	if rev == nil {
		return nil
	}
	return rev.Runtime
}

func (s *strategy) beginCreate(ctx context.Context, obj runtime.Object, _ *metav1.CreateOptions) (_ genericregistry.FinishFunc, err error) {
	pinOf(ctx).revision, err = s.Runtimes.Current(ctx, obj.(*trainer.TrainJob).Spec.RuntimeRef)
	return finishNothing, err
}

func (s *strategy) beginUpdate(ctx context.Context, _, old runtime.Object, options *metav1.UpdateOptions) (_ genericregistry.FinishFunc, err error) {
	pinOf(ctx).dryRun = len(options.DryRun) > 0
	pinOf(ctx).revision, err = s.Revisions.Get(ctx, old.(*trainer.TrainJob))
	if errors.Is(err, revision.ErrMissing) {
		// Even then the job can be suspended and rid of its finalizers.
		err = nil
	}
	return finishNothing, err
}

func finishNothing(context.Context, bool) {}

// pinningStorage stores a job's revision just before the job. Dry runs and
// requests that any admission step refused never get this far. Updates retain
// it too, so that rewriting every job, as after a change of the encryption key,
// rewrites every revision.
type pinningStorage struct {
	storage.Interface
	revisions *revision.Store
}

func (s pinningStorage) Create(ctx context.Context, key string, obj, out runtime.Object, ttl uint64) error {
	if err := s.retain(ctx); err != nil {
		return err
	}
	return s.Interface.Create(ctx, key, obj, out, ttl)
}

func (s pinningStorage) GuaranteedUpdate(ctx context.Context, key string, out runtime.Object, ignoreNotFound bool, preconditions *storage.Preconditions, tryUpdate storage.UpdateFunc, cached runtime.Object) error {
	return s.Interface.GuaranteedUpdate(ctx, key, out, ignoreNotFound, preconditions, func(old runtime.Object, stored storage.ResponseMeta) (runtime.Object, *uint64, error) {
		obj, ttl, err := tryUpdate(old, stored)
		if err == nil {
			err = s.retain(ctx)
		}
		return obj, ttl, err
	}, cached)
}

func (s pinningStorage) retain(ctx context.Context) error {
	if rev := pinOf(ctx).revision; rev != nil {
		return s.revisions.Retain(ctx, rev)
	}
	return nil
}

// pinReader is the base of the subresources that need a job's pinned runtime.
type pinReader struct {
	jobs      *jobREST
	revisions *revision.Store
}

func (r pinReader) read(ctx context.Context, name string, options *metav1.GetOptions) (*trainer.TrainJob, *trainer.Runtime, error) {
	obj, err := r.jobs.Get(ctx, name, options)
	if err != nil {
		return nil, nil, err
	}
	job := obj.(*trainer.TrainJob)
	rev, err := r.revisions.Get(ctx, job)
	return job, runtimeOf(rev), err
}

// Destroy leaves the shared storage to the main resource.
func (pinReader) Destroy() {}

// identityOf is the metadata of an object that is a view of job.
func identityOf(job *trainer.TrainJob) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name:              job.Name,
		Namespace:         job.Namespace,
		UID:               job.UID,
		ResourceVersion:   job.ResourceVersion,
		CreationTimestamp: job.CreationTimestamp,
	}
}
