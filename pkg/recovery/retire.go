package recovery

import (
	"context"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/store"
)

// Retire makes the host refuse every store, because command is taking the jobs elsewhere.
func (t Target) Retire(ctx context.Context, command string) error {
	source, err := newHostRecord(t.Host, t.Namespace)
	if err != nil {
		return err
	}
	return source.update(ctx, func(current record) (record, error) {
		current.unfinished = command
		return current, nil
	})
}

// CheckStore fails unless s is the store that the host records, or that command retired.
func (t Target) CheckStore(ctx context.Context, s *store.Store, command string) error {
	source, err := newHostRecord(t.Host, t.Namespace)
	if err != nil {
		return err
	}
	want, _, err := source.read(ctx)
	if err != nil {
		return err
	}
	if want.unfinished == command {
		want.unfinished = ""
	}
	return checkRecord(s, want, source)
}
