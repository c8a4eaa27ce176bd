package store

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/healthz"
	genericoptions "k8s.io/apiserver/pkg/server/options"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/cacher"
	"k8s.io/apiserver/pkg/storage/etcd3"
	etcdmetrics "k8s.io/apiserver/pkg/storage/etcd3/metrics"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/storage/storagebackend/factory"
	plaintext "k8s.io/apiserver/pkg/storage/value/encrypt/identity"
	"k8s.io/client-go/tools/cache"
)

// ApplyTo makes the store a server's storage, and adds its health checks.
func (s *Store) ApplyTo(config *server.Config) error {
	options := s.options.Etcd
	// The library's checks and monitor would dial etcd themselves.
	options.SkipHealthEndpoints = true
	if !options.EncryptionProviderConfigAutomaticReload {
		config.ResourceTransformers = s.transformers()
		config.AddReadyzChecks(s.encryption.HealthChecks...)
	}
	if err := options.ApplyTo(config); err != nil {
		return err
	}
	etcdmetrics.SetStorageMonitorGetter(func() ([]etcdmetrics.Monitor, error) { return nil, nil })
	config.RESTOptionsGetter = restOptions{config.RESTOptionsGetter, s.openCached}
	config.AddHealthChecks(healthz.NamedCheck("etcd", func(request *http.Request) error {
		ctx, cancel := context.WithTimeout(request.Context(), options.StorageConfig.HealthcheckTimeout)
		defer cancel()
		return s.Verify(ctx)
	}))
	return nil
}

// RESTOptions gives commands that run without a server access to objects, with no watch cache.
func (s *Store) RESTOptions() generic.RESTOptionsGetter {
	layout := &genericoptions.SimpleStorageFactory{StorageConfig: s.options.Etcd.StorageConfig}
	return restOptions{s.options.Etcd.CreateRESTOptionsGetter(layout, s.transformers()), s.openDirect}
}

// restOptions replaces the library's decorator, which can only dial.
type restOptions struct {
	standard generic.RESTOptionsGetter
	open     generic.StorageDecorator
}

func (r restOptions) GetRESTOptions(resource schema.GroupResource, example runtime.Object) (generic.RESTOptions, error) {
	options, err := r.standard.GetRESTOptions(resource, example)
	options.Decorator = r.open
	return options, err
}

func (s *Store) openDirect(config *storagebackend.ConfigForResource, prefix string, _ func(runtime.Object) (string, error),
	newObject, newList func() runtime.Object, _ storage.AttrFunc, _ storage.IndexerFuncs, _ *cache.Indexers,
) (storage.Interface, factory.DestroyFunc, error) {
	if !strings.HasPrefix(prefix, objectRoot) {
		return nil, nil, fmt.Errorf("%s is outside %s, so snapshots would leave it out", prefix, objectRoot)
	}
	transformer := config.Transformer
	if transformer == nil {
		transformer = plaintext.NewEncryptCheckTransformer()
	}
	versioner := storage.APIObjectVersioner{}
	objects, err := etcd3.New(s.objectClient(), compactor{s}, config.Codec, newObject, newList, config.Prefix, prefix,
		config.GroupResource, transformer, config.LeaseManagerConfig, etcd3.NewDefaultDecoder(config.Codec, versioner), versioner)
	if err != nil {
		return nil, nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.collections = append(s.collections, collection{path.Join(s.options.prefix(), prefix) + "/", transformer})
	return tombstoning{objects}, sync.OnceFunc(objects.Close), nil
}

func (s *Store) openCached(config *storagebackend.ConfigForResource, prefix string, key func(runtime.Object) (string, error),
	newObject, newList func() runtime.Object, attributes storage.AttrFunc, triggers storage.IndexerFuncs, indexers *cache.Indexers,
) (storage.Interface, factory.DestroyFunc, error) {
	direct, closeDirect, err := s.openDirect(config, prefix, key, newObject, newList, attributes, triggers, indexers)
	if err != nil {
		return nil, nil, err
	}
	watchCache, err := cacher.NewCacherFromConfig(cacher.Config{
		Storage:             direct,
		Versioner:           direct.Versioner(),
		GroupResource:       config.GroupResource,
		EventsHistoryWindow: config.EventsHistoryWindow,
		ResourcePrefix:      prefix,
		KeyFunc:             key,
		NewFunc:             newObject,
		NewListFunc:         newList,
		GetAttrsFunc:        attributes,
		IndexerFuncs:        triggers,
		Indexers:            indexers,
		Codec:               config.Codec,
	})
	if err != nil {
		closeDirect()
		return nil, nil, err
	}
	cached := cacher.NewCacheDelegator(watchCache, direct)
	return cached, sync.OnceFunc(func() {
		cached.Stop()
		watchCache.Stop()
		closeDirect()
	}), nil
}
