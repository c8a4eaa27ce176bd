package store

import (
	"context"
	"slices"
	"strings"

	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/storage"
)

// A deletion leaves the object's UID behind, in the same transaction. That is
// how a restart tells a child whose owner was deleted from one whose owner the
// store has lost.

type deletedUIDKey struct{}

// tombstoning carries the UID of the object being deleted down to the etcd
// client, which sees only keys.
type tombstoning struct{ storage.Interface }

func (t tombstoning) Delete(ctx context.Context, key string, out runtime.Object, preconditions *storage.Preconditions,
	validate storage.ValidateObjectFunc, cached runtime.Object, options storage.DeleteOptions,
) error {
	var uid types.UID
	noteUID := func(ctx context.Context, object runtime.Object) error {
		metadata, err := meta.Accessor(object)
		if err != nil {
			return err
		}
		uid = metadata.GetUID()
		return validate(ctx, object)
	}
	return t.Interface.Delete(context.WithValue(ctx, deletedUIDKey{}, &uid), key, out, preconditions, noteUID, cached, options)
}

func (s *Store) tombstoneKey(uid types.UID) string {
	return s.bookkeepingKey("deleted/" + string(uid))
}

func (s *Store) tombstoneFor(ctx context.Context) []clientv3.Op {
	if uid, ok := ctx.Value(deletedUIDKey{}).(*types.UID); ok && *uid != "" {
		return []clientv3.Op{clientv3.OpPut(s.tombstoneKey(*uid), "")}
	}
	return nil
}

// Deleted returns the UIDs of deleted objects that are not yet forgotten.
func (s *Store) Deleted(ctx context.Context) (sets.Set[types.UID], error) {
	prefix, uids := s.tombstoneKey(""), sets.New[types.UID]()
	err := s.scan(ctx, prefix, 0, func(kv *keyValue) error {
		uids.Insert(types.UID(strings.TrimPrefix(string(kv.Key), prefix)))
		return nil
	})
	return uids, err
}

// maxOperations is within etcd's default limit for one transaction.
const maxOperations = 100

// Forget drops the record of deletions that no child refers to any more.
func (s *Store) Forget(ctx context.Context, uids sets.Set[types.UID]) error {
	if err := s.admit(shrinks); err != nil {
		return err
	}
	var deletions []clientv3.Op
	for uid := range uids {
		deletions = append(deletions, clientv3.OpDelete(s.tombstoneKey(uid)))
	}
	for batch := range slices.Chunk(deletions, maxOperations) {
		if _, err := s.client.Txn(ctx).If(s.fence()...).Then(batch...).Commit(); err != nil {
			return err
		}
	}
	return nil
}
