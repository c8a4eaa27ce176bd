package cli

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
)

// reloadPause is the least time between two watches, in case they fail at once.
const reloadPause = 2 * time.Second

// object is any stored Kubernetes object.
type object interface {
	metav1.Object
	runtime.Object
}

// mirror is a local copy of some objects of one resource. Unlike an informer,
// it shows its errors to the caller, makes one request unless asked to follow,
// and polls for a user who may read but not watch.
type mirror struct {
	// resource names the objects in messages.
	resource string
	selector metav1.ListOptions
	fetch    func(context.Context) (runtime.Object, error)
	watch    watchFunc

	mu sync.Mutex
	// objects is nil until a load has succeeded.
	objects map[types.UID]object
	// departed is the last state of the latest object to be deleted.
	departed object
	version  string
	err      error
}

type watchFunc func(context.Context, metav1.ListOptions) (watch.Interface, error)

func mirrorList[L runtime.Object](resource string, selector metav1.ListOptions,
	list func(context.Context, metav1.ListOptions) (L, error), watch watchFunc,
) *mirror {
	return &mirror{resource: resource, selector: selector, watch: watch,
		fetch: func(ctx context.Context) (runtime.Object, error) { return list(ctx, selector) }}
}

// mirrorOne needs no permission to list.
func mirrorOne(resource, name string, get func(context.Context) (runtime.Object, error), watch watchFunc) *mirror {
	return &mirror{resource: resource, fetch: get, watch: watch, selector: metav1.ListOptions{
		FieldSelector: fields.OneTermEqualSelector(metav1.ObjectNameField, name).String(),
	}}
}

// load replaces the copy. After an error the earlier copy stands.
func (m *mirror) load(ctx context.Context) {
	fetched, err := m.fetch(ctx)
	if ctx.Err() != nil {
		return
	}
	if apierrors.IsNotFound(err) {
		fetched, err = &metav1.List{}, nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.err = err; err == nil {
		m.err = m.replace(fetched)
	}
}

func (m *mirror) replace(fetched runtime.Object) error {
	m.objects, m.version = map[types.UID]object{}, ""
	keep := func(item runtime.Object) error {
		if item, ok := item.(object); ok {
			m.objects[item.GetUID()] = item
		}
		return nil
	}
	if list, ok := fetched.(metav1.ListInterface); ok && meta.IsListType(fetched) {
		m.version = list.GetResourceVersion()
		return meta.EachListItem(fetched, keep)
	}
	return keep(fetched)
}

// follow keeps a loaded copy current until ctx ends.
func (m *mirror) follow(ctx context.Context, changed func()) {
	for {
		began := time.Now()
		if m.problem() == nil {
			m.applyEvents(ctx, changed)
		}
		if !pause(ctx, reloadPause-time.Since(began)) {
			return
		}
		m.load(ctx)
		changed()
	}
}

// applyEvents returns when the watch ends for any reason. If the reason lasts,
// the next load reports it.
func (m *mirror) applyEvents(ctx context.Context, changed func()) {
	options := m.selector
	options.ResourceVersion = m.version
	watcher, err := m.watch(ctx, options)
	if err != nil {
		return
	}
	defer watcher.Stop()
	if options.ResourceVersion == "" {
		// Without a list's version to start from, the watch has missed a deletion just before it.
		m.load(ctx)
		changed()
	}
	for event := range watcher.ResultChan() {
		item, ok := event.Object.(object)
		if !ok || event.Type == watch.Error {
			return
		}
		m.mu.Lock()
		if event.Type == watch.Deleted {
			delete(m.objects, item.GetUID())
			m.departed = item
		} else {
			m.objects[item.GetUID()] = item
		}
		m.mu.Unlock()
		changed()
	}
}

func (m *mirror) lastDeparted() object {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.departed
}

// problem is the error of the latest load.
func (m *mirror) problem() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.err
}

// contents returns the objects in no order, and false if they could never be
// read or, with a nil mirror, were not asked for.
func contents[T object](m *mirror) ([]T, bool) {
	if m == nil {
		return nil, false
	}
	m.mu.Lock()
	items, known := slices.Collect(maps.Values(m.objects)), m.objects != nil
	m.mu.Unlock()
	typed := make([]T, 0, len(items))
	for _, item := range items {
		if item, ok := item.(T); ok {
			typed = append(typed, item)
		}
	}
	return typed, known
}

// pause waits, and reports whether ctx is still alive.
func pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return ctx.Err() == nil
	}
}
