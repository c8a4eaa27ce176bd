package trainjob

import (
	"context"
	"time"

	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/revision"
)

// ListerWatcher feeds an informer with all jobs, straight from the watch cache.
func (s *Storage) ListerWatcher() cache.ListerWatcher {
	return cache.ToListWatcherWithWatchListSemantics(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			return s.listAll(ctx)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			w, err := s.store.Watch(ctx, &metainternalversion.ListOptions{ResourceVersion: options.ResourceVersion, AllowWatchBookmarks: options.AllowWatchBookmarks})
			if err != nil {
				return nil, err
			}
			return watch.Filter(w, unwrap), nil
		},
	}, listFirst{})
}

// listFirst makes an informer begin with a list, whose items share the cache's
// memory. A streamed list would copy every job.
type listFirst struct{}

func (listFirst) IsWatchListSemanticsUnSupported() bool { return true }

// unwrap removes the wrapper in which the cache keeps an event's encodings.
func unwrap(event watch.Event) (watch.Event, bool) {
	if wrapped, ok := event.Object.(runtime.CacheableObject); ok {
		event.Object = wrapped.GetObject()
	}
	return event, true
}

// listAll is a consistent read. It waits for a cold cache, which would
// otherwise send its caller into a long backoff.
func (s *Storage) listAll(ctx context.Context) (runtime.Object, error) {
	err := wait.PollUntilContextCancel(ctx, 20*time.Millisecond, true, func(context.Context) (bool, error) {
		return s.store.ReadinessCheck() == nil, nil
	})
	if err != nil {
		return nil, err
	}
	return s.store.List(ctx, nil)
}

// PinnedHashes implements revision.Jobs.
func (s *Storage) PinnedHashes(ctx context.Context) (sets.Set[string], error) {
	list, err := s.listAll(ctx)
	if err != nil {
		return nil, err
	}
	jobs, hashes := list.(*trainer.TrainJobList).Items, sets.New[string]()
	for i := range jobs {
		hashes.Insert(revision.HashOf(&jobs[i]))
	}
	return hashes, nil
}

// Changes implements revision.Jobs.
func (s *Storage) Changes(ctx context.Context) (watch.Interface, error) {
	return s.store.Watch(ctx, &metainternalversion.ListOptions{SendInitialEvents: ptr.To(false)})
}
