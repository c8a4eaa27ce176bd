package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
)

// upkeepInterval is also how long a lost store can go unnoticed by an idle server.
const upkeepInterval = 2 * time.Second

// Run compacts, defragments, re-encrypts and takes snapshots until ctx ends or
// the store is lost. None of it writes to a store that has not changed.
func (s *Store) Run(ctx context.Context) error {
	registerMetrics()
	var tasks sync.WaitGroup
	defer tasks.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	repeat := func(name string, interval time.Duration, task func(context.Context) error) {
		tasks.Go(func() {
			wait.UntilWithContext(ctx, func(ctx context.Context) {
				if err := task(ctx); s.Lost() != nil {
					cancel()
				} else if err != nil && ctx.Err() == nil {
					klog.ErrorS(err, "Store upkeep failed and will be retried", "task", name)
				}
			}, interval)
		})
	}

	repeat("watch space", upkeepInterval, s.watchSpace)
	if interval := s.options.Etcd.StorageConfig.CompactionInterval; interval > 0 {
		var previous int64
		repeat("compact", interval, func(ctx context.Context) error {
			// Lagging by one interval leaves slow watchers and paged lists their history.
			target := previous
			previous = s.revision.Load()
			return s.compact(ctx, target)
		})
	}
	if s.options.Etcd.EncryptionProviderConfigFilepath != "" {
		repeat("re-encrypt", 10*time.Minute, func(ctx context.Context) error {
			rewritten, err := s.reencrypt(ctx)
			if err == nil {
				klog.InfoS("Every object is stored under the current encryption key", "rewritten", rewritten)
			}
			return err
		})
	}
	if s.options.Snapshots() != "" && s.options.SnapshotInterval > 0 {
		repeat("snapshot", min(s.options.SnapshotInterval, time.Minute), s.snapshotIfDue)
	}
	if s.embedded != nil {
		tasks.Go(func() { s.serveSnapshots(ctx) })
	}
	<-ctx.Done()
	return s.Lost()
}

// compactor tells the watch cache how much history is gone.
type compactor struct{ store *Store }

func (c compactor) CompactRevision() int64 {
	return c.store.identity.toVersion(c.store.compacted.Load())
}

// holdHistory puts off compaction until release is called, or for five minutes:
// a reader that has stalled must not fill the store.
func (s *Store) holdHistory() (release func()) {
	s.historyReaders.Add(1)
	leave := sync.OnceFunc(func() { s.historyReaders.Add(-1) })
	limit := time.AfterFunc(5*time.Minute, leave)
	return func() {
		limit.Stop()
		leave()
	}
}

// compact drops the history before a revision. The library's compactor writes
// at every interval; this one only if a checkpoint shows that objects changed.
func (s *Store) compact(ctx context.Context, revision int64) error {
	current, err := s.verifiedState(ctx)
	if err != nil || min(revision, current.checkpointed) <= current.compacted || s.historyReaders.Load() > 0 {
		return err
	}
	if err := s.admit(shrinks); err != nil {
		return err
	}
	if e := s.embedded; e != nil && e.spare(e.freeDisk()) < diskMargin[shrinks] {
		return fmt.Errorf("%s has too little disk left to be compacted; grow its volume", s)
	}
	if _, err := s.client.Compact(ctx, revision, clientv3.WithCompactPhysical()); err != nil && !errors.Is(err, rpctypes.ErrCompacted) {
		return err
	}
	publish := func() error {
		_, err := s.client.Txn(ctx).If(s.fence()...).Then(clientv3.OpPut(s.compactedKey(), strconv.FormatInt(revision, 10))).Commit()
		return err
	}
	if s.embedded == nil {
		return publish()
	}
	// Taking a raft snapshot releases the log, and the database counts pages as
	// free only two commits after it stopped using them.
	s.embedded.etcd.Server.ForceSnapshot()
	for range 3 {
		if err := publish(); err != nil {
			return err
		}
		s.embedded.etcd.Server.Backend().ForceCommit()
	}
	return nil
}

// watchSpace checks the store, publishes its size and, for the embedded one,
// wins back space. An external etcd's space is for its operator to manage.
func (s *Store) watchSpace(ctx context.Context) error {
	if err := s.Verify(ctx); err != nil {
		return err
	}
	if s.embedded == nil {
		return s.measureExternal(ctx)
	}

	e := s.embedded
	size, used := e.size()
	full := s.admit(creates) != nil
	recordSpace(size, used, e.quota, full)
	if e.spare(e.freeDisk()) < diskMargin[creates] && sameVolume(e.dir, string(s.options.Snapshots())) {
		if err := s.options.Snapshots().prune(1); err != nil {
			return err
		}
	}
	if full || used > e.quota/5*4 {
		if err := s.compact(ctx, s.revision.Load()); err != nil {
			return err
		}
		size, used = e.size()
	}
	// Defragmenting pauses etcd and needs room for a copy, so it must be worth it.
	if size-used > max(used, min(e.quota/2, 64*mebibyte)) && e.freeDisk() > used+diskMargin[shrinks] {
		klog.InfoS("Defragmenting the store", "sizeBytes", size, "usedBytes", used)
		return e.etcd.Server.Defragment()
	}
	return e.takeBallast()
}

func (s *Store) measureExternal(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	// The client's own connection, unlike Status, already avoids dead members.
	status, err := clientv3.RetryMaintenanceClient(s.client, s.client.ActiveConnection()).Status(ctx, &etcdserverpb.StatusRequest{})
	if err != nil {
		return err
	}
	recordSpace(status.DbSize, status.DbSizeInUse, status.DbSizeQuota, status.DbSizeQuota > 0 && status.DbSize >= status.DbSizeQuota)
	return nil
}
