package store

import (
	"context"
	"fmt"
	"path"
	"slices"

	"go.etcd.io/etcd/client/v3/kubernetes"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/server/options/encryptionconfig"
	"k8s.io/apiserver/pkg/storage/value"
)

// collection is the objects under one prefix, which share their encryption.
type collection struct {
	prefix      string
	transformer value.Transformer
}

func (s *Store) loadEncryption(ctx context.Context) (err error) {
	file := s.options.Etcd.EncryptionProviderConfigFilepath
	if file == "" {
		s.encryption = &encryptionconfig.EncryptionConfiguration{}
		return nil
	}
	// KMS connections must serve the requests that drain after ctx ends.
	ctx, s.stopEncryption = context.WithCancel(context.WithoutCancel(ctx))
	s.encryption, err = encryptionconfig.LoadEncryptionConfig(ctx, file, false, "trainjob-apiserver")
	return err
}

func (s *Store) transformers() value.ResourceTransformers {
	return encryptionconfig.StaticTransformers(s.encryption.Transformers)
}

func (c collection) decrypt(ctx context.Context, kv *keyValue) (plain []byte, stale bool, err error) {
	plain, stale, err = c.transformer.TransformFromStorage(ctx, kv.Value, value.DefaultContext(kv.Key))
	if err != nil {
		return nil, false, fmt.Errorf("cannot decrypt %s; --encryption-provider-config must list the key that it was written with: %w", kv.Key, err)
	}
	return plain, stale, nil
}

// Each visits the stored form of every object of a resource, decrypted, for
// callers that need too little of each to decode it.
func (s *Store) Each(ctx context.Context, resource schema.GroupResource, visit func(stored []byte) error) error {
	objects := collection{path.Join(s.options.prefix(), resource.Group, resource.Resource) + "/", s.transformers().TransformerForResource(resource)}
	return s.scan(ctx, objects.prefix, 0, func(kv *keyValue) error {
		plain, _, err := objects.decrypt(ctx, kv)
		if err != nil {
			return err
		}
		return visit(plain)
	})
}

// reencrypt rewrites what is not stored under the first configured key. Pinned
// runtimes are out of the API's reach, so the usual "kubectl replace" of every
// object would leave them to be lost with the old key.
func (s *Store) reencrypt(ctx context.Context) (rewritten int, err error) {
	s.mu.Lock()
	collections := slices.Clone(s.collections)
	s.mu.Unlock()
	client := s.objectClient().Kubernetes
	for _, objects := range collections {
		err := s.scan(ctx, objects.prefix, 0, func(kv *keyValue) error {
			plain, stale, err := objects.decrypt(ctx, kv)
			if err != nil || !stale {
				return err
			}
			fresh, err := objects.transformer.TransformToStorage(ctx, plain, value.DefaultContext(kv.Key))
			if err != nil {
				return err
			}
			rewritten++
			// Whoever wins a conflict has just rewritten the object for us.
			_, err = client.OptimisticPut(ctx, string(kv.Key), fresh, s.identity.toVersion(kv.ModRevision), kubernetes.PutOptions{})
			return err
		})
		if err != nil {
			return rewritten, err
		}
	}
	return rewritten, nil
}
