package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/apiserver/pkg/storage"
)

func TestRestore(t *testing.T) {
	forBoth(t, func(t *testing.T, options Options) {
		f := openFixture(t, options)
		random := rand.New(rand.NewPCG(1, 1))
		// More than a page and a transaction, by count and by size.
		for i := range 520 {
			size := random.IntN(100)
			if i%100 < 2 && i < 300 {
				size = 900_000
			}
			must(t, f.create(fmt.Sprint("thing-", i), strings.Repeat("x", size)))
		}
		want, snapshot := f.contents(), f.snapshot()
		must(t, errors.Join(f.create("newer", ""), f.remove("thing-3")))
		before, err := f.list()
		must(t, err)
		formerID := f.Position().ID

		f, previous := f.restore(snapshot)
		if !maps.Equal(f.contents(), want) {
			t.Error("the restored objects differ")
		}
		if f.Position().ID == formerID {
			t.Error("the restored store kept its identity")
		}
		after, err := f.list()
		must(t, err)
		if number(t, after.Items[0].ResourceVersion) <= number(t, before.ResourceVersion) {
			t.Errorf("resource version %s is not above %s", after.Items[0].ResourceVersion, before.ResourceVersion)
		}
		if event := f.firstEvent(before.ResourceVersion); event.Type != watch.Error || !apierrors.IsResourceExpired(apierrors.FromObject(event.Object)) {
			t.Errorf("a watch from before the restore got %s, want it expired", event.Type)
		}
		must(t, f.update("thing-5", "changed"))
		event := f.firstEvent(after.ResourceVersion)
		if event.Type != watch.Modified || number(t, event.Object.(*corev1.ConfigMap).ResourceVersion) != number(t, after.ResourceVersion)+1 {
			t.Errorf("a watch from %s got %v", after.ResourceVersion, event)
		}

		var kept bytes.Buffer
		if options.External() {
			content, err := os.ReadFile(previous)
			must(t, err)
			kept.Write(content)
		} else {
			options.DataDir = previous
			must(t, Backup(t.Context(), options, &kept))
		}
		f, _ = f.restore(kept.Bytes())
		must(t, f.get("newer"))
	})
}

func number(t *testing.T, resourceVersion string) int64 {
	n, err := strconv.ParseInt(resourceVersion, 10, 64)
	must(t, err)
	return n
}

func (f *fixture) firstEvent(after string) watch.Event {
	events, err := f.objects.Watch(f.t.Context(), thingPrefix, storage.ListOptions{ResourceVersion: after, Recursive: true, Predicate: storage.Everything})
	must(f.t, err)
	defer events.Stop()
	return <-events.ResultChan()
}

func TestDamagedSnapshotsAreRefused(t *testing.T) {
	f := openFixture(t, embeddedOptions(t))
	must(t, errors.Join(f.create("a", "first"), f.create("b", "second")))
	whole := f.snapshot()
	if header, err := VerifySnapshot(bytes.NewReader(whole)); err != nil || header.Objects != 2 || header.Position != f.Position() {
		t.Fatalf("the whole snapshot: %+v, %v", header, err)
	}
	for size := range whole {
		if _, err := VerifySnapshot(bytes.NewReader(whole[:size])); err == nil {
			t.Fatalf("accepted the first %d of %d bytes", size, len(whole))
		}
	}
	flipped := bytes.Clone(whole)
	flipped[len(flipped)/2] ^= 0xff
	if _, err := VerifySnapshot(bytes.NewReader(flipped)); err == nil {
		t.Error("accepted a flipped byte")
	}
}

func TestBackupOfARunningStoreInADeepDirectory(t *testing.T) {
	options := embeddedOptions(t)
	options.DataDir = filepath.Join(options.DataDir, strings.Repeat("deep/", 50))
	f := openFixture(t, options)
	f.run()
	must(t, f.create("a", "1"))
	var snapshot bytes.Buffer
	eventually(t, func() error { return Backup(t.Context(), options, &snapshot) })
	f, _ = f.restore(snapshot.Bytes())
	must(t, f.get("a"))
}

func TestScheduledSnapshots(t *testing.T) {
	options := embeddedOptions(t)
	options.SnapshotInterval, options.SnapshotRetention = time.Nanosecond, 2
	f := openFixture(t, options)
	_, err := options.Snapshots().Save("manual", func(w io.Writer) error { return f.WriteSnapshot(t.Context(), w) })
	must(t, err)
	for i := range 4 {
		must(t, f.create(fmt.Sprint(i), ""))
		_, err := f.Checkpoint(t.Context())
		must(t, errors.Join(err, f.snapshotIfDue(t.Context()), f.snapshotIfDue(t.Context())))
	}
	files, err := options.Snapshots().List()
	must(t, err)
	var objects []int64
	for _, file := range files {
		objects = append(objects, file.Objects)
	}
	if got, want := fmt.Sprint(objects), "[0 3 4]"; got != want {
		t.Errorf("snapshots hold %s objects, want %s: the manual one and the last two changes", got, want)
	}
}

func encryptWith(t *testing.T, options *Options, keys ...string) {
	config := "apiVersion: apiserver.config.k8s.io/v1\nkind: EncryptionConfiguration\nresources:\n- resources: ['*.trainer.kubeflow.org']\n  providers:\n  - aesgcm:\n      keys:\n"
	for _, key := range keys {
		config += fmt.Sprintf("      - {name: %s, secret: %s}\n", key, strings.Repeat(key, 32))
	}
	options.Etcd.EncryptionProviderConfigFilepath = filepath.Join(t.TempDir(), "config.yaml")
	must(t, os.WriteFile(options.Etcd.EncryptionProviderConfigFilepath, []byte(config), 0o600))
}

func TestEncryptionSurvivesRestoreAndRotation(t *testing.T) {
	options := embeddedOptions(t)
	encryptWith(t, &options, "a")
	f := openFixture(t, options)
	must(t, f.create("thing", "confidential"))
	snapshot := f.snapshot()
	reader, err := openSnapshot(bytes.NewReader(snapshot))
	must(t, err)
	must(t, reader.each(func(_ string, value []byte) error {
		if bytes.Contains(value, []byte("confidential")) {
			return errors.New("the snapshot holds plain text")
		}
		return nil
	}))

	encryptWith(t, &f.options, "b", "a")
	f, _ = f.restore(snapshot)
	if rewritten, err := f.reencrypt(t.Context()); rewritten != 1 || err != nil {
		t.Fatalf("rewrote %d objects: %v", rewritten, err)
	}
	f.stop()
	encryptWith(t, &options, "b")
	f = openFixture(t, options)
	if got := f.contents()["thing"]; got != "confidential" {
		t.Errorf("read %q with only the new key", got)
	}
	f.stop()

	options.Etcd.EncryptionProviderConfigFilepath = ""
	err = openFixture(t, options).Each(t.Context(), things, func([]byte) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "--encryption-provider-config") {
		t.Errorf("without the key: %v", err)
	}
}
