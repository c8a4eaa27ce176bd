package recovery

import (
	"context"
	"fmt"
	"io"

	"k8s.io/client-go/rest"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/store"
)

// Target is an installation: its store, and the host that records it.
type Target struct {
	Store     store.Options
	Host      *rest.Config
	Namespace string
	// Progress receives a line for each step.
	Progress io.Writer
}

// Replacement is a store that is being filled while no server can run on it.
// From the moment that it begins until Finish, the host refuses every store, so
// an interruption leaves the API down and the jobs running. It has a new
// identity, and resource versions above those of any earlier store or the host.
type Replacement struct {
	Objects    *Objects
	Dependents *Dependents

	store  *store.Store
	record hostRecord
}

// BeginBlank sets the target's store aside and starts one with the objects of
// snapshot, or with none if that is nil. command is what finishes the work if
// it is interrupted.
func (t Target) BeginBlank(ctx context.Context, command string, snapshot io.Reader) (*Replacement, error) {
	return t.begin(ctx, func(r *Replacement) error {
		if err := store.CheckIdle(t.Store); err != nil {
			return err
		}
		if err := r.record.replace(ctx, record{unfinished: command}); err != nil {
			return err
		}
		var previous string
		var err error
		if r.store, previous, err = store.OpenBlank(ctx, t.Store); err != nil {
			return err
		}
		if previous != "" {
			fmt.Fprintf(t.Progress, "The previous store is kept in %s.\n", previous)
		}
		if snapshot == nil {
			return nil
		}
		return r.store.Load(ctx, snapshot)
	})
}

// BeginInPlace is BeginBlank for a store that keeps its objects.
func (t Target) BeginInPlace(ctx context.Context, command string) (*Replacement, error) {
	return t.begin(ctx, func(r *Replacement) (err error) {
		if r.store, err = store.Open(ctx, t.Store); err != nil {
			return err
		}
		if r.store.Position().ID == "" {
			return fmt.Errorf("%s is empty; restore a snapshot, or use start-afresh", r.store)
		}
		saved, err := t.Store.Snapshots().Save("replaced", func(w io.Writer) error { return r.store.WriteSnapshot(ctx, w) })
		if err != nil {
			return err
		}
		fmt.Fprintf(t.Progress, "The store as it was is kept in %s.\n", saved)
		return r.record.replace(ctx, record{unfinished: command})
	})
}

func (t Target) begin(ctx context.Context, open func(*Replacement) error) (_ *Replacement, err error) {
	r := &Replacement{}
	defer func() {
		if err != nil {
			r.Close()
		}
	}()
	if r.record, err = newHostRecord(t.Host, t.Namespace); err != nil {
		return nil, err
	}
	if r.Dependents, err = NewDependents(t.Host); err != nil {
		return nil, err
	}
	// Find out about missing permissions before the first change.
	if _, err := r.Dependents.List(ctx); err != nil {
		return nil, err
	}
	if err := open(r); err != nil {
		return nil, err
	}
	if err := r.store.Renew(ctx); err != nil {
		return nil, err
	}
	if r.Objects, err = OpenObjects(r.store); err != nil {
		return nil, err
	}
	return r, nil
}

// Finish lets servers start on the store. By then, whatever a TrainJob owns in
// the host must be detached or belong to a job in the store.
func (r *Replacement) Finish(ctx context.Context) error {
	position, err := r.store.Checkpoint(ctx)
	if err != nil {
		return err
	}
	return r.record.replace(ctx, record{Position: position})
}

// Close releases the store, finished or not.
func (r *Replacement) Close() {
	if r.Objects != nil {
		r.Objects.Close()
	}
	if r.store != nil {
		r.store.Close()
	}
}
