package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	clientv3 "go.etcd.io/etcd/client/v3"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/uuid"
)

// Position says which store this is and how far it has advanced.
//
// Progress is counted in checkpoints, not in etcd's revisions, which also rise
// with other tenants' writes and with "etcdutl snapshot restore --bump-revision".
type Position struct {
	// ID is empty for a store that was never initialized.
	ID         string `json:"id"`
	Checkpoint int64  `json:"checkpoint"`
}

type identity struct {
	ID string `json:"id"`
	// Offset is added to etcd's revisions to make resource versions. It is how
	// a restored store starts above every version that watchers still hold,
	// which an external etcd offers no other way to do.
	Offset int64 `json:"offset"`

	stored string
}

// Position returns the latest position that this process has seen.
func (s *Store) Position() Position {
	return Position{ID: s.identity.ID, Checkpoint: s.checkpoint.Load()}
}

func (s *Store) identityKey() string   { return s.bookkeepingKey("state/identity") }
func (s *Store) checkpointKey() string { return s.bookkeepingKey("state/checkpoint") }
func (s *Store) compactedKey() string  { return s.bookkeepingKey("state/compacted") }

// formatCheckpoint pads, because etcd compares values as bytes.
func formatCheckpoint(n int64) string { return fmt.Sprintf("%019d", n) }

// state is what the store says of itself at one revision.
type state struct {
	revision   int64
	identity   string
	checkpoint int64
	// checkpointed and compacted are the revisions of the last checkpoint and of the oldest history.
	checkpointed, compacted int64
}

// readState uses a plain read, which the client retries on another member.
func (s *Store) readState(ctx context.Context) (state, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	reply, err := s.client.Get(ctx, s.bookkeepingKey("state/"), clientv3.WithPrefix())
	if err != nil {
		return state{}, err
	}
	current := state{revision: reply.Header.Revision}
	for _, kv := range reply.Kvs {
		switch string(kv.Key) {
		case s.identityKey():
			current.identity = string(kv.Value)
		case s.checkpointKey():
			current.checkpointed = kv.ModRevision
			current.checkpoint, err = strconv.ParseInt(string(kv.Value), 10, 64)
		case s.compactedKey():
			current.compacted, err = strconv.ParseInt(string(kv.Value), 10, 64)
		}
		if err != nil {
			return state{}, fmt.Errorf("key %s: %w", kv.Key, err)
		}
	}
	return current, nil
}

// adopt takes whatever etcd holds for the right store. No objects may be in use.
func (s *Store) adopt(ctx context.Context) error {
	current, err := s.readState(ctx)
	if err != nil {
		return err
	}
	s.identity = identity{stored: current.identity}
	s.checkpoint.Store(current.checkpoint)
	s.revision.Store(current.revision)
	if current.identity == "" {
		return nil
	}
	if current.revision > current.checkpointed {
		s.noteWrite() // A crash may have come between a write and its checkpoint.
	}
	return json.Unmarshal([]byte(current.identity), &s.identity)
}

// Initialize gives a blank store an identity. Of replicas that race, all end
// with the winner's.
func (s *Store) Initialize(ctx context.Context) error {
	return s.writeIdentity(ctx, 0, clientv3.Compare(clientv3.Version(s.identityKey()), "=", 0))
}

func (s *Store) writeIdentity(ctx context.Context, offset int64, conditions ...clientv3.Cmp) error {
	value, err := json.Marshal(identity{ID: string(uuid.NewUUID()), Offset: offset})
	if err != nil {
		return err
	}
	_, err = s.client.Txn(ctx).If(conditions...).Then(
		clientv3.OpPut(s.identityKey(), string(value)),
		clientv3.OpPut(s.checkpointKey(), formatCheckpoint(1)),
	).Commit()
	if err != nil {
		return err
	}
	return s.adopt(ctx)
}

// Written is ready when objects have changed since it was last received from.
func (s *Store) Written() <-chan struct{} { return s.written }

func (s *Store) noteWrite() {
	select {
	case s.written <- struct{}{}:
	default:
	}
}

// Checkpoint advances the position. A store that holds the returned position
// holds every write that was acknowledged before the call.
func (s *Store) Checkpoint(ctx context.Context) (Position, error) {
	if err := s.admit(shrinks); err != nil {
		return Position{}, err
	}
	for {
		if err := s.Verify(ctx); err != nil {
			return Position{}, err
		}
		current := s.checkpoint.Load()
		reply, err := s.client.Txn(ctx).
			If(append(s.fence(), clientv3.Compare(clientv3.Value(s.checkpointKey()), "=", formatCheckpoint(current)))...).
			Then(clientv3.OpPut(s.checkpointKey(), formatCheckpoint(current+1))).
			Commit()
		if err != nil {
			return Position{}, err
		}
		if reply.Succeeded {
			s.checkpoint.raise(current + 1)
			return s.Position(), nil
		}
	}
}

// fence is Verify as the condition of a write.
func (s *Store) fence() []clientv3.Cmp {
	return []clientv3.Cmp{
		clientv3.Compare(clientv3.Value(s.identityKey()), "=", s.identity.stored),
		clientv3.Compare(clientv3.Value(s.checkpointKey()), ">", formatCheckpoint(s.checkpoint.Load()-1)),
	}
}

// Verify fails if etcd cannot be read, and for good once it is found wiped,
// replaced or rolled back.
func (s *Store) Verify(ctx context.Context) error {
	_, err := s.verifiedState(ctx)
	return err
}

func (s *Store) verifiedState(ctx context.Context) (state, error) {
	if s.Lost() != nil {
		return state{}, errUnavailable
	}
	floor, checkpoint := s.revision.Load(), s.checkpoint.Load()
	current, err := s.readState(ctx)
	if err != nil {
		return state{}, err
	}
	if current.identity != s.identity.stored || current.checkpoint < checkpoint {
		return state{}, s.lose()
	}
	s.checkpoint.raise(current.checkpoint)
	s.compacted.raise(current.compacted)
	return current, s.seeRevision(current.revision, floor)
}

// seeRevision takes the revision of a linearizable reply, which cannot be below
// one that was known before the request left.
func (s *Store) seeRevision(revision, floor int64) error {
	if revision < floor {
		return s.lose()
	}
	s.revision.raise(revision)
	return nil
}

// ErrLost means that etcd no longer holds the store that was opened.
var ErrLost = errors.New("was wiped, replaced or rolled back while the server ran")

// errUnavailable is what clients get from a lost store. The garbage collector
// retries a 503, where a 404 would make it delete running jobs.
var errUnavailable = apierrors.NewServiceUnavailable("the TrainJob store is not the one that this server started on; see the server's log")

func (s *Store) lose() error {
	err := fmt.Errorf("%s %w", s, ErrLost)
	s.lost.Store(&err)
	return errUnavailable
}

// Lost returns an ErrLost once the store is known to be gone.
func (s *Store) Lost() error {
	if err := s.lost.Load(); err != nil {
		return *err
	}
	return nil
}
