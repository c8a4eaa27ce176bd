// Package store is the server's etcd, embedded or external. It gives a store an
// identity and a checkpoint that only ever rises, hands the API machinery a
// client that stops answering once either is lost, keeps etcd compact, and
// writes and loads snapshots. It knows nothing of the host cluster or of the
// objects that it holds.
package store

import (
	"context"
	"fmt"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/apiserver/pkg/server/options/encryptionconfig"
)

const (
	// objectRoot is the only part of the prefix that snapshots read and a
	// restore clears, so a prefix shared by mistake costs nobody their data.
	objectRoot = "/trainer.kubeflow.org/"
	// bookkeepingRoot holds what the store knows about itself.
	bookkeepingRoot = "/trainjob-store/"

	requestTimeout = 20 * time.Second
)

// Store is an open etcd.
type Store struct {
	options  Options
	client   *clientv3.Client
	embedded *embedded // nil when etcd is external

	encryption     *encryptionconfig.EncryptionConfiguration
	stopEncryption context.CancelFunc

	// identity is fixed before any object is read or written.
	identity   identity
	checkpoint highWater
	revision   highWater
	compacted  highWater
	// historyReaders counts the snapshots that compaction waits for.
	historyReaders atomic.Int32

	written chan struct{}
	lost    atomic.Pointer[error]

	mu          sync.Mutex
	collections []collection
}

// Open starts or dials etcd and reads its identity, if it has one. It writes no keys.
func Open(ctx context.Context, options Options) (*Store, error) {
	s := &Store{options: options, written: make(chan struct{}, 1)}
	if err := s.open(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) open(ctx context.Context) (err error) {
	if err := s.loadEncryption(ctx); err != nil {
		return err
	}
	if s.options.External() {
		s.client, err = dial(s.options.Etcd.StorageConfig.Transport)
	} else {
		s.embedded, s.client, err = startEmbedded(ctx, s.options)
	}
	if err != nil {
		return err
	}
	if err := s.adopt(ctx); err != nil {
		return fmt.Errorf("reading %s: %w", s, err)
	}
	s.checkVersion(ctx)
	return nil
}

// Close releases etcd and the data directory.
func (s *Store) Close() {
	if s.client != nil {
		_ = s.client.Close() // The in-process client always reports its own cancellation.
	}
	if s.embedded != nil {
		s.embedded.stop()
	}
	if s.stopEncryption != nil {
		s.stopEncryption()
	}
}

// String says where the store is, for messages.
func (s *Store) String() string {
	if s.options.External() {
		return fmt.Sprintf("etcd at %s (prefix %s)", strings.Join(s.options.Etcd.StorageConfig.Transport.ServerList, ","), s.options.prefix())
	}
	return fmt.Sprintf("the data directory %s (prefix %s)", s.options.DataDir, s.options.prefix())
}

func (s *Store) objectPrefix() string {
	return path.Join(s.options.prefix(), objectRoot) + "/"
}

func (s *Store) bookkeepingKey(name string) string {
	return path.Join(s.options.prefix(), bookkeepingRoot) + "/" + name
}

// scan visits every key under a prefix as of one revision, which 0 leaves to etcd.
func (s *Store) scan(ctx context.Context, prefix string, revision int64, visit func(*keyValue) error) error {
	const pageSize = 500
	for from := prefix; ; {
		page, err := s.client.Get(ctx, from, clientv3.WithRange(clientv3.GetPrefixRangeEnd(prefix)), clientv3.WithLimit(pageSize), clientv3.WithRev(revision))
		if err != nil {
			return err
		}
		for _, kv := range page.Kvs {
			if err := visit(kv); err != nil {
				return err
			}
			from = string(kv.Key) + "\x00"
		}
		if !page.More {
			return nil
		}
		if revision == 0 {
			revision = page.Header.Revision
		}
	}
}

// highWater is a number that concurrent writers can only raise.
type highWater struct{ atomic.Int64 }

func (h *highWater) raise(to int64) {
	for current := h.Load(); to > current && !h.CompareAndSwap(current, to); {
		current = h.Load()
	}
}
