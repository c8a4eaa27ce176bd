package recovery

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/store"
)

const (
	// recordInterval bounds both our writes to the host and how far the record trails the store.
	recordInterval = 5 * time.Second
	// forgetInterval outlasts any JobSet create that was in flight when its job was deleted.
	forgetInterval = 5 * time.Minute
)

// Keeper is a store that is safe to serve from, and keeps the host's record of it current.
type Keeper struct {
	Store *store.Store

	record     hostRecord
	dependents *Dependents
	// unrecorded is set from the sight of a write until the host has its checkpoint.
	unrecorded atomic.Bool
}

// Open opens the store, or returns an ErrWrongStore if the host expects another.
func Open(ctx context.Context, options store.Options, host *rest.Config, namespace string) (*Keeper, error) {
	var k Keeper
	var err error
	if k.record, err = newHostRecord(host, namespace); err != nil {
		return nil, err
	}
	if k.dependents, err = NewDependents(host); err != nil {
		return nil, err
	}
	expected, _, err := k.record.read(ctx)
	if err != nil {
		return nil, err
	}

	var jobSets []Dependent
	var listing errgroup.Group
	listing.Go(func() (err error) {
		jobSets, err = k.dependents.list(ctx, jobSetResource)
		return err
	})
	if k.Store, err = store.Open(ctx, options); err != nil {
		return nil, err
	}
	if err = listing.Wait(); err == nil {
		err = k.admit(ctx, expected, jobSets)
	}
	if err != nil {
		k.Store.Close()
		return nil, err
	}
	return &k, nil
}

func (k *Keeper) admit(ctx context.Context, expected record, jobSets []Dependent) error {
	if err := checkRecord(k.Store, expected, k.record); err != nil {
		return err
	}
	if err := checkJobSets(ctx, k.Store, jobSets); err != nil {
		return err
	}
	if k.Store.Position().ID == "" {
		if err := k.Store.Initialize(ctx); err != nil {
			return err
		}
	}
	return k.advanceRecord(ctx, k.Store.Position())
}

func (k *Keeper) advanceRecord(ctx context.Context, to store.Position) error {
	return k.record.update(ctx, func(current record) (record, error) {
		if current.unfinished != "" || current.ID != "" && current.ID != to.ID {
			return current, checkRecord(k.Store, current, k.record)
		}
		to.Checkpoint = max(to.Checkpoint, current.Checkpoint)
		return record{Position: to}, nil
	})
}

func (k *Keeper) checkpoint(ctx context.Context) error {
	k.unrecorded.Store(true)
	position, err := k.Store.Checkpoint(ctx)
	if err != nil {
		return err
	}
	if err := k.advanceRecord(ctx, position); err != nil {
		return err
	}
	k.unrecorded.Store(false)
	return nil
}

// Run looks after the store until ctx ends. An error means that the store is
// no longer the right one, and the server must stop.
func (k *Keeper) Run(ctx context.Context) error {
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(func() error {
		if err := k.Store.Run(ctx); err != nil {
			return fmt.Errorf("%w: %w.%s", ErrWrongStore, err, adviseRestore+adviseKeep+adviseAfresh)
		}
		return nil
	})
	tasks.Go(func() error { return k.recordWrites(ctx) })
	tasks.Go(func() error {
		k.forgetDeletions(ctx)
		return nil
	})
	return tasks.Wait()
}

func (k *Keeper) recordWrites(ctx context.Context) error {
	for {
		if !k.unrecorded.Load() {
			select {
			case <-k.Store.Written():
			case <-ctx.Done():
				return nil
			}
		}
		attempt, cancel := context.WithTimeout(ctx, 4*recordInterval)
		err := k.checkpoint(attempt)
		cancel()
		if errors.Is(err, ErrWrongStore) {
			return err
		}
		if err != nil && ctx.Err() == nil {
			klog.ErrorS(err, "Recording the store's position failed and will be retried")
		}
		select {
		case <-time.After(recordInterval):
		case <-ctx.Done():
			return nil
		}
	}
}

// forgetDeletions drops the store's memory of jobs whose JobSets have followed them.
func (k *Keeper) forgetDeletions(ctx context.Context) {
	var old sets.Set[types.UID]
	forget := func(ctx context.Context) (err error) {
		if len(old) > 0 {
			jobSets, err := k.dependents.list(ctx, jobSetResource)
			if err != nil {
				return err
			}
			for _, jobSet := range jobSets {
				old.Delete(jobSet.Owner.UID)
			}
			if err := k.Store.Forget(ctx, old); err != nil {
				return err
			}
		}
		old, err = k.Store.Deleted(ctx)
		return err
	}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := forget(ctx); err != nil && ctx.Err() == nil {
			klog.ErrorS(err, "Forgetting deleted jobs failed and will be retried")
		}
	}, forgetInterval)
}

// Close records the last writes and closes the store.
func (k *Keeper) Close() {
	defer k.Store.Close()
	if !k.unrecorded.Load() && len(k.Store.Written()) == 0 || k.Store.Lost() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), recordInterval)
	defer cancel()
	if err := k.checkpoint(ctx); err != nil {
		klog.ErrorS(err, "The store's last position was not recorded; the next start will record it")
	}
}
