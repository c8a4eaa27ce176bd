package store

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"

	"go.etcd.io/etcd/client/pkg/v3/fileutil"
	"golang.org/x/sys/unix"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const mebibyte = 1 << 20

// writeKind orders writes by how long they are let through as space runs out:
// new objects stop first, so that existing jobs can still be suspended, report
// their status and be deleted.
type writeKind int

const (
	creates writeKind = iota
	updates
	shrinks
)

// diskMargin is the free disk that each kind of write needs. etcd ends the
// process when a write to disk fails, so the last of them covers a log segment.
var diskMargin = [...]int64{creates: 96 * mebibyte, updates: 48 * mebibyte, shrinks: 20 * mebibyte}

// ballastSize is disk that we hold, to give back when something else fills the volume.
const ballastSize = 32 * mebibyte

// admit refuses a write for which the embedded store has no room.
func (s *Store) admit(kind writeKind) error {
	e := s.embedded
	if e == nil {
		return nil
	}
	_, used := e.size()
	if kind == creates && used > e.quota || kind == updates && used > e.quota+e.quota/4 {
		return insufficientStorage("holds %d MiB, over its quota of %d MiB; delete finished jobs, or raise --store-quota", used/mebibyte, e.quota/mebibyte)
	}
	if free := e.freeDisk(); free < diskMargin[max(kind, updates)] || kind != shrinks && e.spare(free) < diskMargin[kind] {
		remedy := "delete finished jobs, or grow its volume"
		if e.spare(free) < diskMargin[shrinks] {
			remedy = "grow its volume, since it has no room to win back what deleting jobs would free"
		}
		return insufficientStorage("has only %d MiB of disk left beside its %d MiB; %s", free/mebibyte, used/mebibyte, remedy)
	}
	return nil
}

func insufficientStorage(format string, args ...any) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status:  metav1.StatusFailure,
		Code:    http.StatusInsufficientStorage,
		Reason:  "InsufficientStorage",
		Message: "the TrainJob store " + fmt.Sprintf(format, args...),
	}}
}

// size returns the database file's size, and how much of that is not free pages.
func (e *embedded) size() (size, used int64) {
	backend := e.etcd.Server.Backend()
	return backend.Size(), backend.SizeInUse()
}

// spare is what would be left of free disk if the database rewrote all that it
// holds, as compaction may before it can release anything.
func (e *embedded) spare(free int64) int64 {
	size, used := e.size()
	return free + (size - used) - used
}

func (e *embedded) ballast() string { return filepath.Join(e.dir, "ballast") }

// freeDisk returns the room on the volume, after dropping the ballast if that is needed.
func (e *embedded) freeDisk() int64 {
	free := freeSpace(e.dir)
	if free < diskMargin[updates] && os.Remove(e.ballast()) == nil {
		return freeSpace(e.dir)
	}
	return free
}

func (e *embedded) takeBallast() error {
	if fileutil.Exist(e.ballast()) || e.spare(freeSpace(e.dir)) < diskMargin[creates]+2*ballastSize {
		return nil
	}
	file, err := os.OpenFile(e.ballast(), os.O_WRONLY|os.O_CREATE, fileutil.PrivateFileMode)
	if err != nil {
		return err
	}
	defer file.Close()
	return fileutil.Preallocate(file, ballastSize, true)
}

// freeSpace takes a file system that does not report its size to have room.
func freeSpace(dir string) int64 {
	var volume unix.Statfs_t
	if err := unix.Statfs(dir, &volume); err != nil || volume.Blocks == 0 {
		return math.MaxInt64 / 2
	}
	return int64(volume.Bavail * uint64(volume.Bsize))
}

func sameVolume(a, b string) bool {
	var first, second unix.Stat_t
	return unix.Stat(a, &first) == nil && unix.Stat(b, &second) == nil && first.Dev == second.Dev
}
