package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"go.etcd.io/etcd/client/pkg/v3/fileutil"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// CheckIdle fails if another process has the embedded store open.
func CheckIdle(options Options) error {
	if options.External() {
		return nil
	}
	lock, err := lockDataDir(options.DataDir)
	if err != nil {
		return err
	}
	return lock.Close()
}

// OpenBlank opens the store with nothing in it and no identity. What was there
// is kept at the returned path: a data directory if it was embedded, a snapshot
// if it was external, and "" if there was nothing.
func OpenBlank(ctx context.Context, options Options) (s *Store, previous string, err error) {
	if !options.External() {
		// Moving it needs no disk and works on a database too damaged to open.
		if previous, err = moveAside(options.DataDir); err != nil {
			return nil, "", err
		}
		s, err = Open(ctx, options)
		return s, previous, err
	}
	if s, err = Open(ctx, options); err != nil {
		return nil, "", err
	}
	if previous, err = s.saveAndClear(ctx); err != nil {
		s.Close()
		return nil, "", err
	}
	return s, previous, nil
}

func moveAside(dataDir string) (string, error) {
	lock, err := lockDataDir(dataDir)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	current := filepath.Join(dataDir, etcdDirName)
	if !fileutil.Exist(current) {
		return "", nil
	}
	aside := filepath.Join(dataDir, "replaced-"+time.Now().UTC().Format(fileTimeLayout))
	if err := os.Mkdir(aside, fileutil.PrivateDirMode); err != nil {
		return "", err
	}
	if err := os.Rename(current, filepath.Join(aside, etcdDirName)); err != nil {
		return "", err
	}
	return aside, errors.Join(syncDir(aside), syncDir(dataDir))
}

func (s *Store) saveAndClear(ctx context.Context) (saved string, err error) {
	// Objects without an identity are the remains of a load that was interrupted.
	if s.identity.ID != "" {
		// A new identity first, so that no replica writes behind the snapshot.
		if err := s.Renew(ctx); err != nil {
			return "", err
		}
		saved, err = s.options.Snapshots().Save("replaced", func(w io.Writer) error { return s.WriteSnapshot(ctx, w) })
		if err != nil {
			return "", fmt.Errorf("saving the store before replacing it: %w", err)
		}
	}
	_, err = s.client.Txn(ctx).Then(
		clientv3.OpDelete(s.bookkeepingKey(""), clientv3.WithPrefix()),
		clientv3.OpDelete(s.objectPrefix(), clientv3.WithPrefix()),
	).Commit()
	if err != nil {
		return "", err
	}
	return saved, s.adopt(ctx)
}

// Fits fails if the snapshot cannot be loaded into a store with these options.
func (h SnapshotHeader) Fits(options Options) error {
	if h.Prefix != options.prefix() {
		return fmt.Errorf("the snapshot was taken with --etcd-prefix=%s, not %s; restore and serve it under that prefix", h.Prefix, options.prefix())
	}
	return nil
}

// Load writes a snapshot's objects into a blank store.
func (s *Store) Load(ctx context.Context, r io.Reader) error {
	snapshot, err := openSnapshot(r)
	if err != nil {
		return err
	}
	var batch []clientv3.Op
	var batchSize int
	flush := func() error {
		if err := s.admit(updates); err != nil {
			return err
		}
		_, err := s.client.Txn(ctx).Then(batch...).Commit()
		batch, batchSize = nil, 0
		return err
	}
	err = snapshot.each(func(name string, value []byte) error {
		if len(batch) == maxOperations || batchSize+len(value) > mebibyte {
			if err := flush(); err != nil {
				return err
			}
		}
		batch = append(batch, clientv3.OpPut(s.objectPrefix()+name, string(value)))
		batchSize += len(value)
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}

// Renew gives the store a new identity, which stops any server still running on
// it, and resource versions above all that came before, which makes every
// watcher list again.
//
// The versions start from the clock in microseconds. No etcd, ours or the
// host's, counts that fast, so this needs no record of stores that are lost.
func (s *Store) Renew(ctx context.Context) error {
	if err := s.writeIdentity(ctx, max(time.Now().UnixMicro(), s.identity.toVersion(s.revision.Load()))); err != nil {
		return err
	}
	if _, err := s.client.Compact(ctx, s.revision.Load()); !errors.Is(err, rpctypes.ErrCompacted) {
		return err
	}
	return nil
}
