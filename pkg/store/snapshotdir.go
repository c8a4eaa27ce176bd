package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.etcd.io/etcd/client/pkg/v3/fileutil"
	"k8s.io/klog/v2"
)

const (
	// scheduledLabel marks the only snapshots that retention removes.
	scheduledLabel = "scheduled"
	snapshotSuffix = ".tar.gz"
	partialSuffix  = ".partial"
	fileTimeLayout = "20060102T150405.000Z"
)

// SnapshotDir is a directory of snapshots.
type SnapshotDir string

// SnapshotFile is a snapshot in a SnapshotDir.
type SnapshotFile struct {
	SnapshotHeader
	Path string
	Size int64
}

// names returns the files with a suffix in order of name, which starts with the time.
func (d SnapshotDir) names(suffix string) ([]string, error) {
	entries, err := os.ReadDir(string(d))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var paths []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), suffix) {
			paths = append(paths, filepath.Join(string(d), entry.Name()))
		}
	}
	return paths, err
}

// List returns the snapshots, oldest first. It reads only their headers, and
// leaves out files that have none.
func (d SnapshotDir) List() ([]SnapshotFile, error) {
	paths, err := d.names(snapshotSuffix)
	var files []SnapshotFile
	for _, path := range paths {
		if file, err := describeSnapshot(path); err == nil {
			files = append(files, file)
		}
	}
	slices.SortStableFunc(files, func(a, b SnapshotFile) int { return a.Taken.Compare(b.Taken) })
	return files, err
}

func describeSnapshot(path string) (SnapshotFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return SnapshotFile{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return SnapshotFile{}, err
	}
	snapshot, err := openSnapshot(file)
	if err != nil {
		return SnapshotFile{}, err
	}
	return SnapshotFile{SnapshotHeader: snapshot.header, Path: path, Size: info.Size()}, nil
}

// Save adds a snapshot named for the time and a label, and returns its path.
func (d SnapshotDir) Save(label string, write func(io.Writer) error) (string, error) {
	if err := os.MkdirAll(string(d), fileutil.PrivateDirMode); err != nil {
		return "", err
	}
	path := filepath.Join(string(d), time.Now().UTC().Format(fileTimeLayout)+"-"+label+snapshotSuffix)
	return path, SaveFile(path, write)
}

// SaveFile makes a private file that appears whole and flushed, or not at all.
func SaveFile(path string, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".*"+partialSuffix)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return syncDir(filepath.Dir(path))
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// prune removes all but the newest scheduled snapshots, and what crashes left half written.
func (d SnapshotDir) prune(keep int) error {
	scheduled, err := d.names("-" + scheduledLabel + snapshotSuffix)
	if err != nil {
		return err
	}
	doomed := scheduled[:max(len(scheduled)-keep, 0)]
	partial, err := d.names(partialSuffix)
	if err != nil {
		return err
	}
	for _, path := range partial {
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > time.Hour {
			doomed = append(doomed, path)
		}
	}
	for _, path := range doomed {
		// Replicas may share the directory.
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// snapshotIfDue goes by the files, so that restarts neither starve the schedule
// nor push older snapshots out.
func (s *Store) snapshotIfDue(ctx context.Context) (err error) {
	defer func() {
		if err != nil {
			snapshotFailures.Inc()
		}
	}()
	dir := s.options.Snapshots()
	files, err := dir.List()
	if err != nil {
		return err
	}
	position := s.Position()
	files = slices.DeleteFunc(files, func(file SnapshotFile) bool { return file.Position.ID != position.ID })
	if len(files) > 0 {
		newest := files[len(files)-1]
		if newest.Position == position {
			lastSnapshot.SetToCurrentTime()
			return nil
		}
		lastSnapshot.Set(float64(newest.Taken.Unix()))
		// The snapshot of a new, empty store must not put off the first useful one.
		if newest.Objects > 0 && time.Since(newest.Taken) < s.options.SnapshotInterval {
			return nil
		}
	}
	// A snapshot is no larger than the store, and must leave the store its own margin.
	needed := diskMargin[creates]
	if s.embedded != nil {
		_, used := s.embedded.size()
		needed += 2 * used
	}
	if free := freeSpace(string(dir)); free < needed {
		return errors.Join(fmt.Errorf("%s has only %d MiB free", dir, free/mebibyte), dir.prune(max(len(files)-1, 1)))
	}
	path, err := dir.Save(scheduledLabel, func(w io.Writer) error { return s.WriteSnapshot(ctx, w) })
	if err != nil {
		return err
	}
	lastSnapshot.SetToCurrentTime()
	klog.InfoS("Took a snapshot", "path", path)
	return dir.prune(s.options.SnapshotRetention)
}
