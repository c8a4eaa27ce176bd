// Package registrytest gives tests of storage a real etcd behind real watch caches.
package registrytest

import (
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/registry/generic"
	genericregistry "k8s.io/apiserver/pkg/registry/generic/registry"
	"k8s.io/apiserver/pkg/storage/etcd3/testserver"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/storage/value"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
)

// Patience is how long a test waits for something that should happen.
const Patience = 2 * time.Minute

// Etcd is a generic.RESTOptionsGetter that lasts as long as its test.
type Etcd struct {
	// Transformers encrypt the resources that they are keyed by.
	Transformers map[string]value.Transformer

	t      testing.TB
	client *clientv3.Client
}

// NewEtcd starts an etcd on loopback.
func NewEtcd(t testing.TB) *Etcd {
	return &Etcd{t: t, client: testserver.RunEtcd(t, nil).Client}
}

// GetRESTOptions implements generic.RESTOptionsGetter.
func (e *Etcd) GetRESTOptions(resource schema.GroupResource, _ runtime.Object) (generic.RESTOptions, error) {
	config := storagebackend.NewDefaultConfig("/test", install.StorageCodec())
	config.Transport.ServerList = e.client.Endpoints()
	config.Transformer = e.Transformers[resource.Resource]
	return generic.RESTOptions{
		StorageConfig:           config.ForResource(resource),
		Decorator:               genericregistry.StorageWithCacher(),
		ResourcePrefix:          resource.Group + "/" + resource.Resource,
		EnableGarbageCollection: true,
	}, nil
}

// Writes counts the writes so far.
func (e *Etcd) Writes() int64 {
	return e.dump().Header.Revision
}

// Values returns the stored bytes by key.
func (e *Etcd) Values() map[string]string {
	values := map[string]string{}
	for _, kv := range e.dump().Kvs {
		values[string(kv.Key)] = string(kv.Value)
	}
	return values
}

func (e *Etcd) dump() *clientv3.GetResponse {
	response, err := e.client.Get(e.t.Context(), "/test/", clientv3.WithPrefix())
	if err != nil {
		e.t.Fatal(err)
	}
	return response
}
