// Package trainingruntime stores and serves TrainingRuntime and
// ClusterTrainingRuntime, which differ only in scope, and tells a job that is
// being created what its runtime holds at that moment.
package trainingruntime

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/generic"
	genericregistry "k8s.io/apiserver/pkg/registry/generic/registry"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage/names"
	"k8s.io/utils/lru"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/table"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/verdict"
)

var shortNames = map[string]string{trainer.TrainingRuntimeKind: "trt", trainer.ClusterTrainingRuntimeKind: "ctrt"}

// Storage holds the runtimes of both kinds.
type Storage struct {
	byKind map[string]*runtimeREST
	// recent maps a storage key to the *decoded that was last read there.
	recent *lru.Cache
}

// NewStorage opens the runtimes in the storage that getter describes.
func NewStorage(getter generic.RESTOptionsGetter) (*Storage, error) {
	s := &Storage{byKind: map[string]*runtimeREST{}, recent: lru.New(recentRuntimes)}
	for _, kind := range trainer.RuntimeKinds {
		store, err := newStore(getter, kind)
		if err != nil {
			s.Destroy()
			return nil, fmt.Errorf("opening %s: %w", kind.Plural, err)
		}
		s.byKind[kind.Name] = &runtimeREST{Store: store, kind: kind}
	}
	return s, nil
}

func newStore(getter generic.RESTOptionsGetter, kind trainer.RuntimeKind) (*genericregistry.Store, error) {
	opts, err := getter.GetRESTOptions(trainer.Resource(kind.Plural), kind.New())
	if err != nil {
		return nil, err
	}
	config := *opts.StorageConfig
	config.Codec = undecodedCodec{config.Codec}
	opts.StorageConfig = &config

	rules := strategy{install.Scheme, names.SimpleNameGenerator, kind.Namespaced, verdict.For(kind.Plural)}
	store := &genericregistry.Store{
		NewFunc:                   kind.New,
		NewListFunc:               kind.NewList,
		DefaultQualifiedResource:  trainer.Resource(kind.Plural),
		SingularQualifiedResource: trainer.Resource(kind.Singular),
		CreateStrategy:            rules,
		UpdateStrategy:            rules,
		DeleteStrategy:            rules,
		TableConvertor:            TableConvertor{},
	}
	return store, store.CompleteWithOptions(&generic.StoreOptions{RESTOptions: opts})
}

// Resources returns both resources, which serve any API version.
func (s *Storage) Resources() map[string]rest.Storage {
	resources := map[string]rest.Storage{}
	for _, r := range s.byKind {
		resources[r.kind.Plural] = r
	}
	return resources
}

// Destroy releases the storage.
func (s *Storage) Destroy() {
	for _, r := range s.byKind {
		r.Destroy()
	}
}

type runtimeREST struct {
	*genericregistry.Store
	kind trainer.RuntimeKind
}

var (
	_ rest.ShortNamesProvider = &runtimeREST{}
	_ rest.CategoriesProvider = &runtimeREST{}
	_ runtime.Codec           = undecodedCodec{}
)

func (r *runtimeREST) ShortNames() []string { return []string{shortNames[r.kind.Name]} }
func (*runtimeREST) Categories() []string   { return []string{table.Category} }
