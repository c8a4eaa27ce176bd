package store

import (
	"context"
	"slices"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/kubernetes"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

type keyValue = mvccpb.KeyValue

// objectClient returns the client that the API machinery uses. It speaks in
// resource versions instead of revisions, and never reports an object as absent
// or deleted, nor takes a write, unless the store is still the one we opened.
func (s *Store) objectClient() *kubernetes.Client {
	client := &kubernetes.Client{Client: clientv3.NewCtxClient(s.client.Ctx())}
	client.KV = reader{KV: s.client.KV, store: s}
	client.Watcher = watcher{Watcher: s.client.Watcher, store: s}
	client.Kubernetes = writer{Interface: client, store: s}
	return client
}

// toVersion and toRevision leave alone 0, which means "none" or "latest".
func (i identity) toVersion(revision int64) int64 {
	if revision == 0 {
		return 0
	}
	return revision + i.Offset
}

// toRevision maps the versions of earlier stores to one that renewal compacted away.
func (i identity) toRevision(version int64) int64 {
	if version == 0 {
		return 0
	}
	return max(version-i.Offset, 1)
}

// versioned copies, because the embedded etcd shares what it returns.
func (i identity) versioned(kv *keyValue) *keyValue {
	if kv == nil {
		return nil
	}
	return &keyValue{
		Key: kv.Key, Value: kv.Value, Version: kv.Version,
		CreateRevision: i.toVersion(kv.CreateRevision), ModRevision: i.toVersion(kv.ModRevision),
	}
}

func (i identity) header(revision int64) *etcdserverpb.ResponseHeader {
	return &etcdserverpb.ResponseHeader{Revision: i.toVersion(revision)}
}

type reader struct {
	clientv3.KV
	store *Store
}

func (r reader) Get(ctx context.Context, key string, options ...clientv3.OpOption) (*clientv3.GetResponse, error) {
	s := r.store
	if s.Lost() != nil {
		return nil, errUnavailable
	}
	request, floor := clientv3.OpGet(key, options...), s.revision.Load()
	reply, err := r.KV.Get(ctx, key, append(slices.Clip(options), clientv3.WithRev(s.identity.toRevision(request.Rev())))...)
	if err != nil {
		return nil, err
	}
	if err := s.seeRevision(reply.Header.Revision, floor); err != nil {
		return nil, err
	}
	if saysWhatIsAbsent := len(reply.Kvs) == 0 || len(request.RangeBytes()) > 0; saysWhatIsAbsent {
		if err := s.Verify(ctx); err != nil {
			return nil, err
		}
	}
	reply.Header = s.identity.header(reply.Header.Revision)
	for n, kv := range reply.Kvs {
		reply.Kvs[n] = s.identity.versioned(kv)
	}
	return reply, nil
}

// GetStream declines, as the in-process client does, so that lists page through Get.
func (reader) GetStream(context.Context, string, ...clientv3.OpOption) (clientv3.GetStreamChan, error) {
	return nil, status.Error(codes.Unimplemented, "lists are paged")
}

type watcher struct {
	clientv3.Watcher
	store *Store
}

func (w watcher) Watch(ctx context.Context, key string, options ...clientv3.OpOption) clientv3.WatchChan {
	id := w.store.identity
	from := id.toRevision(clientv3.OpGet(key, options...).Rev())
	ctx, cancel := context.WithCancel(ctx)
	replies := w.Watcher.Watch(ctx, key, append(slices.Clip(options), clientv3.WithRev(from))...)
	out := make(chan clientv3.WatchResponse)
	go func() {
		defer close(out)
		defer cancel()
		for reply := range replies {
			// This is how an idle replica knows what a rollback would take away.
			w.store.revision.raise(reply.Header.GetRevision())
			// Deleting the prefix looks like users deleting every job.
			if slices.ContainsFunc(reply.Events, isDeletion) && w.store.Verify(ctx) != nil {
				return
			}
			reply.Header = id.header(reply.Header.GetRevision())
			events := make([]*clientv3.Event, len(reply.Events))
			for n, event := range reply.Events {
				events[n] = &clientv3.Event{Type: event.Type, Kv: id.versioned(event.Kv), PrevKv: id.versioned(event.PrevKv)}
			}
			reply.Events = events
			select {
			case out <- reply:
			case <-ctx.Done():
				return
			}
		}
	}()
	return out
}

func isDeletion(event *clientv3.Event) bool { return event.Type == clientv3.EventTypeDelete }

type writer struct {
	kubernetes.Interface
	store *Store
}

func (w writer) OptimisticPut(ctx context.Context, key string, value []byte, version int64, _ kubernetes.PutOptions) (kubernetes.PutResponse, error) {
	kind := updates
	if version == 0 {
		kind = creates
	}
	return w.commit(ctx, kind, key, version, clientv3.OpPut(key, string(value)))
}

func (w writer) OptimisticDelete(ctx context.Context, key string, version int64, _ kubernetes.DeleteOptions) (kubernetes.DeleteResponse, error) {
	reply, err := w.commit(ctx, shrinks, key, version, append(w.store.tombstoneFor(ctx), clientv3.OpDelete(key))...)
	return kubernetes.DeleteResponse(reply), err
}

// commit applies the operations if key is at the given version, and otherwise
// returns what is there.
func (w writer) commit(ctx context.Context, kind writeKind, key string, version int64, operations ...clientv3.Op) (kubernetes.PutResponse, error) {
	s := w.store
	if s.Lost() != nil {
		return kubernetes.PutResponse{}, errUnavailable
	}
	if err := s.admit(kind); err != nil {
		return kubernetes.PutResponse{}, err
	}
	floor := s.revision.Load()
	reply, err := s.client.Txn(ctx).
		If(append(s.fence(), clientv3.Compare(clientv3.ModRevision(key), "=", s.identity.toRevision(version)))...).
		Then(operations...).
		Else(clientv3.OpGet(key)).
		Commit()
	if err != nil {
		s.noteWrite() // It may yet be applied.
		return kubernetes.PutResponse{}, err
	}
	if err := s.seeRevision(reply.Header.Revision, floor); err != nil {
		return kubernetes.PutResponse{}, err
	}
	result := kubernetes.PutResponse{Succeeded: reply.Succeeded, Revision: s.identity.toVersion(reply.Header.Revision)}
	if reply.Succeeded {
		s.noteWrite()
		return result, nil
	}
	if current := reply.Responses[0].GetResponseRange().Kvs; len(current) > 0 {
		result.KV = s.identity.versioned(current[0])
	}
	return result, s.Verify(ctx)
}
