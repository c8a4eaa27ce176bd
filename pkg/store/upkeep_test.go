package store

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"os"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
)

func isFull(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && status.Status().Code == http.StatusInsufficientStorage
}

func TestFullQuotaStopsOnlyCreatesAndRecovers(t *testing.T) {
	options := embeddedOptions(t)
	options.Quota.Quantity = resource.MustParse("8Mi")
	f := openFixture(t, options)
	must(t, f.create("running", ""))
	var created int
	for ; ; created++ {
		err := f.create(fmt.Sprint(created), strings.Repeat("x", 200_000))
		if isFull(err) {
			break
		}
		must(t, err)
		f.embedded.etcd.Server.Backend().ForceCommit()
	}
	must(t, errors.Join(f.get("running"), f.update("running", "status")))

	f.run()
	for i := range created {
		must(t, f.remove(fmt.Sprint(i)))
	}
	eventually(t, func() error { return f.create("after", "") })
	eventually(t, func() error {
		if size, _ := f.embedded.size(); size > options.Quota.Value()/2 {
			return fmt.Errorf("the database still takes %d bytes", size)
		}
		return nil
	})
}

func TestHistoryAloneCannotKeepTheStoreFull(t *testing.T) {
	options := embeddedOptions(t)
	options.Quota.Quantity = resource.MustParse("2Mi")
	f := openFixture(t, options)
	must(t, f.create("busy", ""))
	for i := 0; !isFull(f.update("busy", fmt.Sprint(i, strings.Repeat("x", 100_000)))); i++ {
	}
	f.run()
	eventually(t, func() error { return f.create("after", "") })
}

func TestCompactionLeavesAnIdleStoreAlone(t *testing.T) {
	forBoth(t, func(t *testing.T, options Options) {
		f := openFixture(t, options)
		must(t, errors.Join(f.create("a", "1"), f.update("a", "2")))
		_, err := f.Checkpoint(t.Context())
		must(t, err)
		upkeep := func() int64 {
			must(t, errors.Join(f.watchSpace(t.Context()), f.compact(t.Context(), f.revision.Load()), f.Verify(t.Context())))
			return f.revision.Load()
		}
		settled := upkeep()
		if f.compacted.Load() == 0 {
			t.Error("nothing was compacted")
		}
		if upkeep(); upkeep() != settled {
			t.Error("upkeep wrote to an idle store")
		}
	})
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(p []byte) (int, error) { return w(p) }

func TestCompactionWaitsForASnapshot(t *testing.T) {
	f := openFixture(t, embeddedOptions(t))
	// More than a page.
	for i := range 520 {
		must(t, f.create(fmt.Sprint("thing-", i), ""))
	}
	writes := 0
	writeAndCompact := func(p []byte) (int, error) {
		writes++
		must(t, f.update("thing-0", fmt.Sprint(writes)))
		_, err := f.Checkpoint(t.Context())
		return len(p), errors.Join(err, f.compact(t.Context(), f.revision.Load()))
	}
	must(t, f.WriteSnapshot(t.Context(), writerFunc(writeAndCompact)))
	must(t, errors.Join(f.compact(t.Context(), f.revision.Load()), f.Verify(t.Context())))
	if f.compacted.Load() == 0 {
		t.Error("nothing was compacted after the snapshot")
	}
}

// Raising the margins past the free disk stands in for filling it.
func TestShortDiskStopsWritesInOrder(t *testing.T) {
	f := openFixture(t, embeddedOptions(t))
	must(t, errors.Join(f.create("a", ""), f.create("b", ""), f.embedded.takeBallast()))
	usual := diskMargin
	t.Cleanup(func() { diskMargin = usual })

	diskMargin[creates] = math.MaxInt64
	if err := f.create("c", ""); !isFull(err) {
		t.Errorf("create: %v", err)
	}
	must(t, f.update("a", "1"))

	diskMargin[updates] = math.MaxInt64
	if err := f.update("a", "2"); !isFull(err) {
		t.Errorf("update: %v", err)
	}
	if _, err := os.Stat(f.embedded.ballast()); err == nil {
		t.Error("the ballast was kept")
	}
	must(t, f.remove("b"))

	diskMargin[shrinks] = math.MaxInt64
	if err := f.remove("a"); !isFull(err) {
		t.Errorf("delete: %v", err)
	}
	must(t, f.get("a"))

	diskMargin = usual
	must(t, f.create("c", ""))
}
