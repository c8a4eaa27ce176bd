package revision

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/storage"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// ErrMissing means that a job's revision is not in the store.
var ErrMissing = errors.New("the job's pinned runtime is missing")

// Store reads and writes revisions.
type Store struct {
	shelves map[string]*shelf // by kind
	// retained holds the hashes that Retain need not check again yet.
	retained *cache.Expiring
	// trust and grace are trustPeriod and gracePeriod, except in tests.
	trust, grace time.Duration
}

// Open returns the revisions in the storage that getter describes.
func Open(getter generic.RESTOptionsGetter) (*Store, error) {
	s := &Store{shelves: map[string]*shelf{}, retained: cache.NewExpiring(), trust: trustPeriod, grace: gracePeriod}
	for _, kind := range trainer.RuntimeKinds {
		shelf, err := openShelf(getter, kind)
		if err != nil {
			s.Close()
			return nil, err
		}
		s.shelves[kind.Name] = shelf
	}
	return s, nil
}

// Close releases the storage.
func (s *Store) Close() {
	for _, shelf := range s.shelves {
		shelf.destroy()
	}
}

// Get returns the revision that job is pinned to, usually from memory.
func (s *Store) Get(ctx context.Context, job *trainer.TrainJob) (*Revision, error) {
	hash := HashOf(job)
	shelf, known := s.shelves[job.Spec.RuntimeRef.Kind]
	if hash == "" || !known {
		return nil, ErrMissing
	}
	// Content never changes, so a cache is wrong only when it lacks the revision.
	obj := shelf.kind.New()
	err := shelf.Get(ctx, shelf.key(hash), storage.GetOptions{ResourceVersion: "0"}, obj)
	if err != nil {
		err = shelf.Get(ctx, shelf.key(hash), storage.GetOptions{}, obj)
	}
	if storage.IsNotFound(err) {
		return nil, fmt.Errorf("%w: revision %s", ErrMissing, hash)
	}
	if err != nil {
		return nil, fmt.Errorf("reading runtime revision %s: %w", hash, err)
	}
	return fromStored(trainer.AsRuntime(obj)), nil
}

// nameSuffix keeps the stored revisions of one runtime apart. The watch cache
// loads objects by name, and would otherwise keep only one of them.
func nameSuffix(hash string) string { return "." + hash }

func fromStored(rt *trainer.Runtime) *Revision {
	hash := HashOf(rt)
	rt.Name, rt.ResourceVersion, rt.DeletionTimestamp = strings.TrimSuffix(rt.Name, nameSuffix(hash)), "", nil
	return &Revision{Hash: hash, Runtime: rt}
}

// List returns every stored revision.
func (s *Store) List(ctx context.Context) ([]*Revision, error) {
	var revisions []*Revision
	for _, shelf := range s.shelves {
		stored, err := shelf.list(ctx)
		if err != nil {
			return nil, fmt.Errorf("listing runtime revisions: %w", err)
		}
		for _, rt := range stored {
			revisions = append(revisions, fromStored(rt))
		}
	}
	return revisions, nil
}

// Retain makes sure that rev is stored, and stays so for a job that is written
// within WriteWindow of the call. It writes only if rev is new, was about to be
// collected, or is encrypted with a retired key.
func (s *Store) Retain(ctx context.Context, rev *Revision) error {
	if _, fresh := s.retained.Get(rev.Hash); fresh {
		return nil
	}
	shelf := s.shelves[trainer.TrainingRuntimeKind]
	if rev.Runtime.Namespace == "" {
		shelf = s.shelves[trainer.ClusterTrainingRuntimeKind]
	}
	began := time.Now()
	keep := func(obj runtime.Object, stored storage.ResponseMeta) (runtime.Object, *uint64, error) {
		rt := trainer.AsRuntime(obj)
		if stored.ResourceVersion == 0 {
			rt = rev.Runtime.DeepCopy()
			rt.Name += nameSuffix(rev.Hash)
			rt.CreationTimestamp = metav1.NewTime(began)
		}
		rt.DeletionTimestamp = nil
		return trainer.WithOwnKind(rt), nil, nil
	}
	if err := shelf.GuaranteedUpdate(ctx, shelf.key(rev.Hash), shelf.kind.New(), true, nil, keep, nil); err != nil {
		return fmt.Errorf("pinning runtime %q: %w", rev.Runtime.Name, err)
	}
	s.retained.Set(rev.Hash, nil, s.trust-time.Since(began))
	return nil
}
