package trainingruntime

import (
	"bytes"
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/storage"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/revision"
)

// recentRuntimes bounds how many decoded runtimes are remembered.
const recentRuntimes = 256

// decoded is a runtime's stored bytes and what they mean.
type decoded struct {
	data     []byte
	revision *revision.Revision
}

// Current returns the content of the runtime that ref names for a job in ctx's
// namespace, or nil if there is none. It always asks etcd, because a cache
// would miss a runtime that was applied just before its job. Decoding and
// hashing cost more than that read, and happen only when the bytes are new.
func (s *Storage) Current(ctx context.Context, ref trainer.RuntimeRef) (*revision.Revision, error) {
	r, known := s.byKind[ref.Kind]
	if !known || ref.APIGroup != trainer.GroupName {
		return nil, nil
	}
	key, err := r.KeyFunc(ctx, ref.Name)
	if err != nil {
		return nil, nil //nolint:nilerr // No runtime has such a name, and validation says why.
	}
	var stored undecoded
	err = r.Storage.Get(ctx, key, storage.GetOptions{}, &stored)
	if storage.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s %q: %w", ref.Kind, ref.Name, err)
	}
	if last, ok := s.recent.Get(key); ok && bytes.Equal(last.(*decoded).data, stored.data) {
		return last.(*decoded).revision, nil
	}

	obj := r.New()
	if err := runtime.DecodeInto(r.Storage.Codec, stored.data, obj); err != nil {
		return nil, fmt.Errorf("decoding %s %q: %w", ref.Kind, ref.Name, err)
	}
	rev, err := revision.Of(trainer.AsRuntime(obj))
	if err != nil {
		return nil, err
	}
	s.recent.Add(key, &decoded{stored.data, rev})
	return rev, nil
}

// undecoded asks storage for an object's decrypted bytes.
type undecoded struct {
	metav1.PartialObjectMetadata
	data []byte
}

// undecodedCodec is a storage codec that also fills an undecoded.
type undecodedCodec struct {
	runtime.Codec
}

func (c undecodedCodec) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	if raw, ok := into.(*undecoded); ok {
		raw.data = data
		return raw, defaults, nil
	}
	return c.Codec.Decode(data, defaults, into)
}
