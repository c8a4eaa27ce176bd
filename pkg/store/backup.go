package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"go.etcd.io/etcd/client/pkg/v3/fileutil"
	"k8s.io/klog/v2"
)

// Backup writes a snapshot of a store, whether or not a server is running on it.
func Backup(ctx context.Context, options Options, w io.Writer) error {
	if !options.External() {
		if connection, err := atSocket(options.DataDir, func(path string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", path)
		}); err == nil {
			defer connection.Close()
			defer context.AfterFunc(ctx, func() { _ = connection.Close() })()
			_, err := VerifySnapshot(io.TeeReader(connection, w))
			return err
		}
		if !fileutil.Exist(filepath.Join(options.DataDir, etcdDirName)) {
			return fmt.Errorf("%s holds no store", options.DataDir)
		}
	}
	s, err := Open(ctx, options)
	if err != nil {
		return err
	}
	defer s.Close()
	return s.WriteSnapshot(ctx, w)
}

// serveSnapshots sends a snapshot to whoever connects to a socket in the data
// directory. Only our own user can, and nothing is read from the connection.
func (s *Store) serveSnapshots(ctx context.Context) {
	listener, err := atSocket(s.options.DataDir, func(path string) (*net.UnixListener, error) {
		// Kubernetes opens a volume up to its fsGroup, so the mode is set every time.
		dir := filepath.Dir(path)
		if err := errors.Join(os.MkdirAll(dir, fileutil.PrivateDirMode), os.Chmod(dir, fileutil.PrivateDirMode)); err != nil {
			return nil, err
		}
		_ = os.Remove(path) // Left by a process that was killed.
		return net.ListenUnix("unix", &net.UnixAddr{Name: path})
	})
	if err != nil {
		klog.ErrorS(err, "The backup command cannot reach this server; scheduled snapshots are not affected")
		return
	}
	// The path that it was bound by may be gone by then.
	listener.SetUnlinkOnClose(false)
	defer os.Remove(filepath.Join(s.options.DataDir, socketName))
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for {
		connection, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil {
			err = s.sendSnapshot(ctx, connection)
		}
		if err != nil {
			klog.ErrorS(err, "A backup failed")
		}
	}
}

func (s *Store) sendSnapshot(ctx context.Context, connection net.Conn) error {
	// A reader that stalls must not hold up shutdown or the next backup for ever.
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = connection.Close() })
	return s.WriteSnapshot(ctx, connection)
}

const socketName = "run/backup.sock"

// atSocket calls use with a path to the socket that fits in a socket address,
// which holds about 100 bytes.
func atSocket[T any](dataDir string, use func(path string) (T, error)) (result T, err error) {
	if path := filepath.Join(dataDir, socketName); len(path) < 100 {
		return use(path)
	}
	dir, err := os.Open(dataDir)
	if err != nil {
		return result, err
	}
	defer dir.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), socketName))
}
