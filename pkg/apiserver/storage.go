package apiserver

import (
	"context"

	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/client-go/rest"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/recovery"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/store"
)

// StorageOptions holds the flags for etcd, encryption and snapshots.
type StorageOptions struct {
	store.Options
}

// NewStorageOptions returns the defaults.
func NewStorageOptions() *StorageOptions {
	return &StorageOptions{store.NewOptions(install.StorageCodec())}
}

// Embedded reports whether etcd runs in this process, which is then the only replica.
func (o *StorageOptions) Embedded() bool { return !o.External() }

// Open starts or dials etcd, and fails unless it holds the store that the host expects.
func (o *StorageOptions) Open(ctx context.Context, host *rest.Config, namespace string) (*Storage, error) {
	keeper, err := recovery.Open(ctx, o.Options, host, namespace)
	if err != nil {
		return nil, err
	}
	return &Storage{keeper}, nil
}

// Storage is a store that is safe to serve from.
type Storage struct {
	*recovery.Keeper
}

// ID returns the store's identity, which changes whenever the store is replaced.
func (s *Storage) ID() string { return s.Store.Position().ID }

// ApplyTo sets the server's storage and adds its health checks.
func (s *Storage) ApplyTo(config *genericapiserver.Config) error { return s.Store.ApplyTo(config) }
