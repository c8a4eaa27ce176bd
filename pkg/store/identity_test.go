package store

import (
	"errors"
	"strings"
	"sync"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/apiserver/pkg/storage"
)

func TestRestartKeepsObjectsPositionAndDeletions(t *testing.T) {
	forBoth(t, func(t *testing.T, options Options) {
		f := openFixture(t, options)
		must(t, errors.Join(f.create("kept", "1"), f.create("gone", "2"), f.remove("gone")))
		position, err := f.Checkpoint(t.Context())
		must(t, err)
		f.stop()

		f = openFixture(t, options)
		if got := f.Position(); got != position || got.Checkpoint != 2 {
			t.Errorf("position %v after a restart, want %v at checkpoint 2", got, position)
		}
		if len(f.Written()) != 0 {
			t.Error("a store that was closed at a checkpoint asks for another")
		}
		must(t, f.get("kept"))
		deleted, err := f.Deleted(t.Context())
		must(t, err)
		if len(deleted) != 1 || !deleted.Has("uid-gone") {
			t.Errorf("deleted %v, want only uid-gone", deleted)
		}
		must(t, f.Forget(t.Context(), deleted))
		if deleted, err = f.Deleted(t.Context()); err != nil || len(deleted) != 0 {
			t.Errorf("after forgetting: %v, %v", deleted, err)
		}
	})
}

func TestSecondProcessOnADirectory(t *testing.T) {
	options := embeddedOptions(t)
	openFixture(t, options)
	if _, err := Open(t.Context(), options); !errors.Is(err, ErrInUse) || !strings.Contains(err.Error(), options.DataDir) {
		t.Errorf("opening: %v", err)
	}
	if _, _, err := OpenBlank(t.Context(), options); !errors.Is(err, ErrInUse) {
		t.Errorf("replacing: %v", err)
	}
}

func TestReplicasAgreeOnIdentityAndCheckpoints(t *testing.T) {
	options := externalOptions(t)
	positions := make([]Position, 4)
	var replicas sync.WaitGroup
	for i := range positions {
		s, err := Open(t.Context(), options)
		must(t, err)
		defer s.Close()
		replicas.Go(func() {
			err := s.Initialize(t.Context())
			if err == nil {
				positions[i], err = s.Checkpoint(t.Context())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	replicas.Wait()
	final := openFixture(t, options).Position()
	for _, position := range positions {
		if position.ID != final.ID {
			t.Errorf("a replica is on store %q, not %q", position.ID, final.ID)
		}
	}
	if final.Checkpoint != 5 {
		t.Errorf("checkpoint %d, want 5", final.Checkpoint)
	}
}

// Whatever first touches a store that changed under it must get a 503, never an absence.
func TestLostStoreNeverAnswers(t *testing.T) {
	losses := map[string]func(*fixture) error{
		"wiped": func(f *fixture) error {
			_, err := f.client.Delete(f.t.Context(), f.options.prefix(), clientv3.WithPrefix())
			return err
		},
		"rolled back with a revision bump": func(f *fixture) error {
			_, err := f.client.Txn(f.t.Context()).Then(
				clientv3.OpPut(f.checkpointKey(), formatCheckpoint(1)), clientv3.OpDelete(f.objectPrefix(), clientv3.WithPrefix())).Commit()
			return err
		},
		"rolled back since the last checkpoint": func(f *fixture) error {
			f.revision.Add(100)
			_, err := f.client.Delete(f.t.Context(), f.objectPrefix(), clientv3.WithPrefix())
			return err
		},
	}
	requests := map[string]func(*fixture) error{
		"get":    func(f *fixture) error { return f.get("a") },
		"list":   func(f *fixture) error { _, err := f.list(); return err },
		"create": func(f *fixture) error { return f.create("b", "") },
		"update": func(f *fixture) error { return f.update("a", "2") },
		"delete": func(f *fixture) error { return f.remove("a") },
	}
	options := externalOptions(t)
	for loss, lose := range losses {
		prepare := func(t *testing.T) *fixture {
			options.Etcd.StorageConfig.Prefix = t.Name()
			f := openFixture(t, options)
			must(t, f.create("a", "1"))
			_, err := f.Checkpoint(t.Context())
			must(t, err)
			return f
		}
		for name, request := range requests {
			t.Run(loss+"/"+name, func(t *testing.T) {
				f := prepare(t)
				must(t, lose(f))
				if err := request(f); !apierrors.IsServiceUnavailable(err) {
					t.Errorf("got %v, want a 503", err)
				}
				if err := f.Run(t.Context()); !errors.Is(err, ErrLost) {
					t.Errorf("upkeep ended with %v", err)
				}
			})
		}
		t.Run(loss+"/watch", func(t *testing.T) {
			f := prepare(t)
			events, err := f.objects.Watch(t.Context(), thingPrefix, storage.ListOptions{Recursive: true, Predicate: storage.Everything})
			must(t, err)
			defer events.Stop()
			<-events.ResultChan()
			must(t, lose(f))
			for event := range events.ResultChan() {
				if event.Type == watch.Deleted {
					t.Fatal("the watch reported a deletion")
				}
			}
		})
	}
}

func TestWatchedWritesRaiseTheFloor(t *testing.T) {
	forBoth(t, func(t *testing.T, options Options) {
		f := openFixture(t, options)
		key := f.objectPrefix() + "written-by-another-replica"
		written, err := f.client.Put(t.Context(), key, "")
		must(t, err)
		<-f.objectClient().Watch(t.Context(), key, clientv3.WithRev(f.identity.toVersion(written.Header.Revision)))
		if floor := f.revision.Load(); floor < written.Header.Revision {
			t.Errorf("a rollback from revision %d to %d would go unnoticed", written.Header.Revision, floor)
		}
	})
}
