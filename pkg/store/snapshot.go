package store

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// A snapshot is a gzipped tar file: a header, then each object as it is stored,
// under its key. Unlike etcd's own snapshots it carries no history and nobody
// else's keys, and loads into a live cluster as well as an embedded store.
const (
	headerName     = "snapshot.json"
	snapshotFormat = 1
	// maxEntrySize is well above what etcd takes, and bounds memory for a file that is not ours.
	maxEntrySize = 16 * mebibyte
)

// SnapshotHeader describes a snapshot.
type SnapshotHeader struct {
	Format   int       `json:"format"`
	Taken    time.Time `json:"taken"`
	Position Position  `json:"position"`
	// Prefix matters because encryption binds each value to its full key.
	Prefix  string `json:"prefix"`
	Objects int64  `json:"objects"`
}

// WriteSnapshot writes every object as of one moment, without pausing the
// store. After an error the output lacks its checksum and will not load.
func (s *Store) WriteSnapshot(ctx context.Context, w io.Writer) error {
	if s.identity.ID == "" {
		return fmt.Errorf("%s is empty", s)
	}
	defer s.holdHistory()()
	current, err := s.verifiedState(ctx)
	if err != nil {
		return err
	}
	objects, err := s.client.Get(ctx, s.objectPrefix(), clientv3.WithPrefix(), clientv3.WithCountOnly(), clientv3.WithRev(current.revision))
	if err != nil {
		return err
	}
	header := SnapshotHeader{
		Format:   snapshotFormat,
		Taken:    time.Now().UTC(),
		Position: Position{ID: s.identity.ID, Checkpoint: current.checkpoint},
		Prefix:   s.options.prefix(),
		Objects:  objects.Count,
	}
	encoded, err := json.Marshal(header)
	if err != nil {
		return err
	}

	compressed, err := gzip.NewWriterLevel(w, gzip.BestSpeed)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(compressed)
	add := func(name string, content []byte) error {
		if err := archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content)), Mode: 0o600, ModTime: header.Taken.Truncate(time.Second)}); err != nil {
			return err
		}
		_, err := archive.Write(content)
		return err
	}
	if err := add(headerName, encoded); err != nil {
		return err
	}
	err = s.scan(ctx, s.objectPrefix(), current.revision, func(kv *keyValue) error {
		return add(strings.TrimPrefix(string(kv.Key), s.objectPrefix()), kv.Value)
	})
	if err != nil {
		return err
	}
	return errors.Join(archive.Close(), compressed.Close())
}

// VerifySnapshot reads a snapshot to its end and fails unless it is whole.
func VerifySnapshot(r io.Reader) (SnapshotHeader, error) {
	snapshot, err := openSnapshot(r)
	if err != nil {
		return SnapshotHeader{}, err
	}
	return snapshot.header, snapshot.each(func(string, []byte) error { return nil })
}

type snapshotReader struct {
	header   SnapshotHeader
	unzipped io.Reader
	archive  *tar.Reader
}

func notASnapshot(err error) error {
	return fmt.Errorf("not a whole trainjob-apiserver snapshot: %w", err)
}

func openSnapshot(r io.Reader) (*snapshotReader, error) {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return nil, notASnapshot(err)
	}
	snapshot := &snapshotReader{unzipped: unzipped, archive: tar.NewReader(unzipped)}
	name, content, err := snapshot.next()
	if err != nil {
		return nil, notASnapshot(err)
	}
	if name != headerName {
		return nil, notASnapshot(fmt.Errorf("it does not start with %s", headerName))
	}
	if err := json.Unmarshal(content, &snapshot.header); err != nil {
		return nil, notASnapshot(err)
	}
	if snapshot.header.Format != snapshotFormat {
		return nil, fmt.Errorf("the snapshot has format %d and this release reads %d", snapshot.header.Format, snapshotFormat)
	}
	return snapshot, nil
}

func (r *snapshotReader) next() (name string, content []byte, err error) {
	entry, err := r.archive.Next()
	if err != nil {
		return "", nil, err
	}
	if entry.Size > maxEntrySize {
		return "", nil, fmt.Errorf("entry %q is larger than any object", entry.Name)
	}
	content, err = io.ReadAll(r.archive)
	return entry.Name, content, err
}

func (r *snapshotReader) each(visit func(name string, value []byte) error) error {
	var objects int64
	for ; ; objects++ {
		name, value, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return notASnapshot(err)
		}
		if err := visit(name, value); err != nil {
			return err
		}
	}
	// The checksum comes after the end of the archive.
	if _, err := io.Copy(io.Discard, r.unzipped); err != nil {
		return notASnapshot(err)
	}
	if objects != r.header.Objects {
		return notASnapshot(fmt.Errorf("it holds %d of %d objects", objects, r.header.Objects))
	}
	return nil
}
