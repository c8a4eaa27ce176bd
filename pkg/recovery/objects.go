package recovery

import (
	"context"
	"fmt"
	"path"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/storage"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/revision"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/store"
)

// Objects reads and writes a store's objects in their internal types, with no
// server, validation or admission in between.
type Objects struct {
	// Revisions holds the runtimes that jobs are pinned to.
	Revisions *revision.Store

	kinds map[string]storedKind
}

type storedKind struct {
	storage.Interface
	prefix             string
	newObject, newList func() runtime.Object
	close              func()
}

// OpenObjects needs a store that has an identity.
func OpenObjects(s *store.Store) (*Objects, error) {
	getter := s.RESTOptions()
	revisions, err := revision.Open(getter)
	if err != nil {
		return nil, err
	}
	o := &Objects{Revisions: revisions, kinds: map[string]storedKind{}}
	open := func(name, plural string, newObject, newList func() runtime.Object) error {
		options, err := getter.GetRESTOptions(trainer.Resource(plural), newObject())
		if err != nil {
			return err
		}
		kind := storedKind{prefix: "/" + options.ResourcePrefix, newObject: newObject, newList: newList}
		if kind.Interface, kind.close, err = options.Decorator(options.StorageConfig, kind.prefix, nil, newObject, newList, nil, nil, nil); err != nil {
			return err
		}
		o.kinds[name] = kind
		return nil
	}
	err = open(trainer.TrainJobKind, jobResource.Resource,
		func() runtime.Object { return &trainer.TrainJob{} }, func() runtime.Object { return &trainer.TrainJobList{} })
	for _, kind := range trainer.RuntimeKinds {
		if err == nil {
			err = open(kind.Name, kind.Plural, kind.New, kind.NewList)
		}
	}
	if err != nil {
		o.Close()
		return nil, err
	}
	return o, nil
}

// Close releases the storage, but not the store.
func (o *Objects) Close() {
	o.Revisions.Close()
	for _, kind := range o.kinds {
		kind.close()
	}
}

// List returns every object of a kind, as that kind's list type.
func (o *Objects) List(ctx context.Context, kindName string) (runtime.Object, error) {
	kind := o.kinds[kindName]
	list := kind.newList()
	if err := kind.GetList(ctx, kind.prefix, storage.ListOptions{Recursive: true, Predicate: storage.Everything}, list); err != nil {
		return nil, fmt.Errorf("reading the stored %ss (if they are encrypted, pass the server's --encryption-provider-config): %w", kindName, err)
	}
	return list, nil
}

// Jobs returns every TrainJob.
func (o *Objects) Jobs(ctx context.Context) ([]trainer.TrainJob, error) {
	list, err := o.List(ctx, trainer.TrainJobKind)
	if err != nil {
		return nil, err
	}
	return list.(*trainer.TrainJobList).Items, nil
}

// Put creates or overwrites a job or runtime exactly as given, with its UID,
// creation time, generation, managed fields and status.
func (o *Objects) Put(ctx context.Context, object runtime.Object) error {
	kinds, _, err := install.Scheme.ObjectKinds(object)
	if err != nil {
		return err
	}
	metadata, err := meta.Accessor(object)
	if err != nil {
		return err
	}
	kind := o.kinds[kinds[0].Kind]
	key := path.Join(kind.prefix, metadata.GetNamespace(), metadata.GetName())
	overwrite := func(runtime.Object) (runtime.Object, error) { return object.DeepCopyObject(), nil }
	if err := kind.GuaranteedUpdate(ctx, key, kind.newObject(), true, nil, storage.SimpleUpdate(overwrite), nil); err != nil {
		return fmt.Errorf("storing %s: %w", key, err)
	}
	return nil
}

// Pin stores rt as the runtime of a job that is yet to be Put.
func (o *Objects) Pin(ctx context.Context, job *trainer.TrainJob, rt *trainer.Runtime) error {
	pin, err := revision.Of(rt)
	if err != nil {
		return err
	}
	metav1.SetMetaDataAnnotation(&job.ObjectMeta, trainer.RuntimeRevisionAnnotation, pin.Hash)
	return o.Revisions.Retain(ctx, pin)
}
