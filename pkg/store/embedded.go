package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"go.etcd.io/etcd/client/pkg/v3/fileutil"
	"go.etcd.io/etcd/client/pkg/v3/logutil"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3client"
	"go.etcd.io/etcd/server/v3/storage/wal"
	"go.uber.org/zap"
)

const etcdDirName = "etcd"

// ErrInUse means that another process has the data directory open.
var ErrInUse = errors.New("is in use by another trainjob-apiserver process")

func init() {
	// etcd claims disk for its log a segment at a time and dies if it cannot.
	// Small segments keep the margin that must stay free small.
	wal.SegmentSizeBytes = 16 * mebibyte
}

// embedded is a one-member etcd that listens nowhere: its only client calls it
// in process.
type embedded struct {
	etcd  *embed.Etcd
	lock  *fileutil.LockedFile
	dir   string
	quota int64
}

func startEmbedded(ctx context.Context, options Options) (*embedded, *clientv3.Client, error) {
	// etcd returns or dies of the errors that matter, and logs harmless ones on a first start.
	logger, err := logutil.CreateDefaultZapLogger(zap.DPanicLevel)
	if err != nil {
		return nil, nil, err
	}
	e := &embedded{dir: options.DataDir, quota: options.Quota.Value()}
	if e.lock, err = lockDataDir(e.dir); err != nil {
		return nil, nil, err
	}
	e.freeDisk() // Replaying the log may need the ballast's room.

	config := embed.NewConfig()
	config.Dir = filepath.Join(e.dir, etcdDirName)
	config.ZapLoggerBuilder = embed.NewZapLoggerBuilder(logger.Named("etcd"))
	config.ListenClientUrls, config.ListenPeerUrls = nil, nil
	// A lone member has nobody to wait for, so its election takes one to five ticks.
	config.TickMs, config.ElectionMs = 50, 250
	// No follower will ask for old entries, and a short log replays quickly.
	config.SnapshotCount, config.SnapshotCatchUpEntries = 2000, 1
	config.MaxWalFiles, config.MaxSnapFiles = 2, 2
	// etcd's own quota counts free pages and, once passed, blocks the updates
	// that running jobs need until it is disarmed. See admit for ours.
	config.QuotaBackendBytes = -1

	if e.etcd, err = embed.StartEtcd(config); err != nil {
		e.stop()
		return nil, nil, fmt.Errorf("starting etcd in %s: %w", config.Dir, err)
	}
	select {
	case <-e.etcd.Server.ReadyNotify():
		return e, v3client.New(e.etcd.Server), nil
	case <-ctx.Done():
		e.stop()
		return nil, nil, ctx.Err()
	}
}

func (e *embedded) stop() {
	if e.etcd != nil {
		e.etcd.Close()
	}
	_ = e.lock.Close()
}

// lockDataDir fails at once where etcd's own lock would block without a word.
func lockDataDir(dir string) (*fileutil.LockedFile, error) {
	if err := os.MkdirAll(dir, fileutil.PrivateDirMode); err != nil {
		return nil, err
	}
	lock, err := fileutil.TryLockFile(filepath.Join(dir, "lock"), os.O_WRONLY|os.O_CREATE, fileutil.PrivateFileMode)
	if errors.Is(err, fileutil.ErrLocked) {
		return nil, fmt.Errorf("the data directory %s %w; stop it first (several replicas need --etcd-servers)", dir, ErrInUse)
	}
	return lock, err
}
