package revision

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/utils/ptr"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// A job and its revision are separate keys, and storage has no transaction
// over both. Collection therefore takes two sweeps. The first marks a revision
// that no job uses. The second, gracePeriod later, deletes it if it is still
// unused and the mark is untouched.
//
// Retain removes a mark, and the delete is conditional on it. So a job can be
// in danger only if Retain last looked before the mark was made. Such a job is
// written within trustPeriod + WriteWindow of the mark, and the second sweep
// sees it. Every period is measured on one process's monotonic clock, and a
// collector that starts over waits anew.
const (
	// WriteWindow is the time in which a job must be written after Retain.
	WriteWindow = 35 * time.Second
	// trustPeriod is how long one look at a revision serves later calls of Retain.
	trustPeriod = 5 * time.Second
	gracePeriod = trustPeriod + WriteWindow + 20*time.Second
)

// Jobs is what the collector needs to know of the stored jobs.
type Jobs interface {
	// PinnedHashes returns the revisions in use, from a consistent read.
	PinnedHashes(ctx context.Context) (sets.Set[string], error)
	// Changes watches all jobs from now on.
	Changes(ctx context.Context) (watch.Interface, error)
}

// marks holds the resource version of each marked revision, by hash.
type marks map[string]string

// Collect deletes unused revisions until ctx ends. It sweeps only after a job
// was deleted or a revision added, since nothing else can leave one unused.
func (s *Store) Collect(ctx context.Context, jobs Jobs) {
	due := make(chan struct{}, 1)
	schedule := func() {
		select {
		case due <- struct{}{}:
		default:
		}
	}
	var watchers wait.Group
	defer watchers.Wait()
	watchers.Start(func() { notify(ctx, jobs.Changes, watch.Deleted, schedule) })
	for _, shelf := range s.shelves {
		watchers.Start(func() { notify(ctx, shelf.changes, watch.Added, schedule) })
	}

	var marked marks
	for {
		select {
		case <-ctx.Done():
			return
		case <-due:
		}
		// Give the job that a new revision was stored for a moment to follow it.
		if !sleep(ctx, s.grace/20) {
			return
		}
		select {
		case <-due:
		default:
		}
		var err error
		marked, err = s.sweep(ctx, jobs, marked)
		if err != nil && ctx.Err() == nil {
			utilruntime.HandleErrorWithContext(ctx, err, "Could not collect unused runtime revisions")
		}
		if err != nil || len(marked) > 0 {
			schedule()
		}
		if !sleep(ctx, s.grace) {
			return
		}
	}
}

// sweep deletes the unused revisions that still bear their mark from the
// previous sweep, and marks the other unused ones.
func (s *Store) sweep(ctx context.Context, jobs Jobs, previous marks) (marks, error) {
	used, err := jobs.PinnedHashes(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing jobs: %w", err)
	}
	marked := marks{}
	for _, shelf := range s.shelves {
		stored, err := shelf.list(ctx)
		if err != nil {
			return nil, fmt.Errorf("listing revisions: %w", err)
		}
		for _, rt := range stored {
			hash := HashOf(rt)
			switch {
			case used.Has(hash):
			case previous[hash] == rt.ResourceVersion:
				err = shelf.deleteUnchanged(ctx, hash, rt.ResourceVersion)
			default:
				marked[hash], err = shelf.mark(ctx, hash)
			}
			if err != nil {
				return nil, fmt.Errorf("revision %s: %w", hash, err)
			}
		}
	}
	return marked, nil
}

// mark returns the resource version of the marked revision.
func (s *shelf) mark(ctx context.Context, hash string) (string, error) {
	out := s.kind.New()
	err := s.GuaranteedUpdate(ctx, s.key(hash), out, false, nil, storage.SimpleUpdate(func(obj runtime.Object) (runtime.Object, error) {
		if rt := trainer.AsRuntime(obj); rt.DeletionTimestamp == nil {
			rt.DeletionTimestamp = ptr.To(metav1.Now())
		}
		return obj, nil
	}), nil)
	return trainer.AsRuntime(out).ResourceVersion, err
}

func (s *shelf) deleteUnchanged(ctx context.Context, hash, resourceVersion string) error {
	unchanged := &storage.Preconditions{ResourceVersion: &resourceVersion}
	return s.Delete(ctx, s.key(hash), s.kind.New(), unchanged, storage.ValidateAllObjectFunc, nil, storage.DeleteOptions{})
}

func (s *shelf) changes(ctx context.Context) (watch.Interface, error) {
	return s.Watch(ctx, s.prefix, storage.ListOptions{Recursive: true, Predicate: storage.Everything, SendInitialEvents: ptr.To(false)})
}

// notify calls changed for every event of one type, and whenever it begins to
// watch, because it may have missed some before.
func notify(ctx context.Context, open func(context.Context) (watch.Interface, error), wanted watch.EventType, changed func()) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		w, err := open(ctx)
		changed()
		if err != nil {
			// The sweep that this causes reports the storage's trouble.
			return
		}
		defer w.Stop()
		defer context.AfterFunc(ctx, w.Stop)()
		for event := range w.ResultChan() {
			if event.Type == wanted {
				changed()
			}
		}
	}, time.Second)
}

// sleep reports whether ctx outlasted d.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
