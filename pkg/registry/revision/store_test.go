package revision

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/registrytest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	err := wait.PollUntilContextTimeout(t.Context(), 10*time.Millisecond, registrytest.Patience, true,
		func(context.Context) (bool, error) { return done(), nil })
	if err != nil {
		t.Fatalf("waiting until %s: %v", what, err)
	}
}

// replica opens a store that looks at etcd on every Retain.
func replica(t *testing.T, etcd *registrytest.Etcd) *Store {
	s := must(Open(etcd))
	t.Cleanup(s.Close)
	s.trust = 0
	until(t, "the caches are ready", func() bool { _, err := s.List(t.Context()); return err == nil })
	return s
}

func retain(t *testing.T, s *Store, rev *Revision) {
	t.Helper()
	if err := s.Retain(t.Context(), rev); err != nil {
		t.Fatal(err)
	}
}

func sample(namespace string) *Revision {
	return must(Of(&trainer.Runtime{ObjectMeta: metav1.ObjectMeta{Name: "torch", Namespace: namespace}}))
}

type fakeJobs struct {
	pinned atomic.Value
	scans  atomic.Int32
	events *watch.RaceFreeFakeWatcher
}

func jobsOn(hashes ...string) *fakeJobs {
	jobs := &fakeJobs{events: watch.NewRaceFreeFake()}
	jobs.pinned.Store(sets.New(hashes...))
	return jobs
}

func (j *fakeJobs) PinnedHashes(context.Context) (sets.Set[string], error) {
	defer j.scans.Add(1)
	return j.pinned.Load().(sets.Set[string]), nil
}

func (j *fakeJobs) Changes(context.Context) (watch.Interface, error) { return j.events, nil }

func TestOnlyContentDecidesTheHash(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(*trainer.Runtime)
		same   bool
	}{
		"made again":   {func(rt *trainer.Runtime) { rt.UID, rt.ResourceVersion, rt.Generation = "other", "9", 3 }, true},
		"last applied": {func(rt *trainer.Runtime) { rt.Annotations[corev1.LastAppliedConfigAnnotation] = "{}" }, true},
		"label":        {func(rt *trainer.Runtime) { rt.Labels = map[string]string{"a": "b"} }, false},
		"namespace":    {func(rt *trainer.Runtime) { rt.Namespace = "other" }, false},
		"empty policy": {func(rt *trainer.Runtime) { rt.Spec.MLPolicy = &trainer.MLPolicy{} }, false},
		"template":     {func(rt *trainer.Runtime) { rt.Spec.Template.Labels = map[string]string{"a": "b"} }, false},
	} {
		original := sample("team")
		changed := original.Runtime.DeepCopy()
		tc.change(changed)
		if same := must(Of(changed)).Hash == original.Hash; same != tc.same {
			t.Errorf("%s: same hash is %t, want %t", name, same, tc.same)
		}
	}
}

func TestARevisionIsWrittenOnceAndReadOnAnyReplica(t *testing.T) {
	etcd := registrytest.NewEtcd(t)
	first, second := replica(t, etcd), replica(t, etcd)
	for kind, namespace := range map[string]string{trainer.TrainingRuntimeKind: "team", trainer.ClusterTrainingRuntimeKind: ""} {
		rev := sample(namespace)
		job := &trainer.TrainJob{Spec: trainer.TrainJobSpec{RuntimeRef: trainer.RuntimeRef{Kind: kind}}}
		metav1.SetMetaDataAnnotation(&job.ObjectMeta, trainer.RuntimeRevisionAnnotation, rev.Hash)
		if _, err := second.Get(t.Context(), job); !errors.Is(err, ErrMissing) {
			t.Errorf("%s: reading before the pin gave %v", kind, err)
		}

		before := etcd.Writes()
		retain(t, first, rev)
		if got := must(second.Get(t.Context(), job)).Runtime; got.Name != "torch" || got.Namespace != namespace {
			t.Errorf("%s: read %s/%s", kind, got.Namespace, got.Name)
		}
		retain(t, second, rev)
		retain(t, first, rev)
		if writes := etcd.Writes() - before; writes != 1 {
			t.Errorf("%s: %d writes, want 1", kind, writes)
		}
	}
}

func TestASecondSweepDeletesOnlyWhatNobodyAskedFor(t *testing.T) {
	etcd := registrytest.NewEtcd(t)
	leader, follower := replica(t, etcd), replica(t, etcd)
	for name, tc := range map[string]struct {
		// between runs between the sweeps, and returns what the second one knows.
		between func(*Revision, marks) (*fakeJobs, marks)
		kept    bool
	}{
		"a job was written meanwhile": {func(rev *Revision, m marks) (*fakeJobs, marks) { return jobsOn(rev.Hash), m }, true},
		"another replica is about to write a job": {func(rev *Revision, m marks) (*fakeJobs, marks) {
			retain(t, follower, rev)
			return jobsOn(), m
		}, true},
		"the collector started over": {func(*Revision, marks) (*fakeJobs, marks) { return jobsOn(), nil }, true},
		"nothing happened":           {func(_ *Revision, m marks) (*fakeJobs, marks) { return jobsOn(), m }, false},
	} {
		rev := sample("team")
		retain(t, follower, rev)
		jobs, known := tc.between(rev, must(leader.sweep(t.Context(), jobsOn(), nil)))
		must(leader.sweep(t.Context(), jobs, known))
		if kept := len(etcd.Values()) == 1; kept != tc.kept {
			t.Errorf("%s: kept is %t, want %t", name, kept, tc.kept)
		}
	}
}

func TestARetainAfterTheCollectorsLastLookStopsTheDelete(t *testing.T) {
	etcd := registrytest.NewEtcd(t)
	s, rev := replica(t, etcd), sample("team")
	retain(t, s, rev)
	marked := must(s.sweep(t.Context(), jobsOn(), nil))
	retain(t, s, rev)
	err := s.shelves[trainer.TrainingRuntimeKind].deleteUnchanged(t.Context(), rev.Hash, marked[rev.Hash])
	if err == nil || len(etcd.Values()) != 1 {
		t.Errorf("the delete gave %v and left %d revisions", err, len(etcd.Values()))
	}
}

func TestCollectFollowsEventsAndThenRests(t *testing.T) {
	etcd := registrytest.NewEtcd(t)
	leader, follower := replica(t, etcd), replica(t, etcd)
	leader.grace = 20 * time.Millisecond
	used, orphan := sample("used"), sample("")
	jobs := jobsOn(used.Hash)
	retain(t, follower, used)

	ctx, stop := context.WithCancel(t.Context())
	var collector sync.WaitGroup
	collector.Go(func() { leader.Collect(ctx, jobs) })
	defer collector.Wait()
	defer stop()
	rests := func() bool {
		scans := jobs.scans.Load()
		time.Sleep(10 * leader.grace)
		return scans > 0 && jobs.scans.Load() == scans
	}
	until(t, "the collector rests", rests)

	// As if a replica had crashed between the revision and its job.
	retain(t, follower, orphan)
	until(t, "the orphan is collected", func() bool { return len(etcd.Values()) == 1 })
	until(t, "the collector rests again", rests)
	if left := must(leader.List(ctx)); len(left) != 1 || left[0].Hash != used.Hash {
		t.Fatalf("left %v, want only the used revision", left)
	}

	jobs.pinned.Store(sets.New[string]())
	jobs.events.Delete(&trainer.TrainJob{})
	until(t, "the deleted job's revision is collected", func() bool { return len(etcd.Values()) == 0 })
}

func TestARestartFindsEveryRevisionOfOneRuntime(t *testing.T) {
	etcd := registrytest.NewEtcd(t)
	first := replica(t, etcd)
	for _, edit := range []string{"a", "b", "c"} {
		retain(t, first, must(Of(&trainer.Runtime{ObjectMeta: metav1.ObjectMeta{Name: "torch", Labels: map[string]string{"edit": edit}}})))
	}
	if revisions := must(replica(t, etcd).List(t.Context())); len(revisions) != 3 || revisions[0].Runtime.Name != "torch" {
		t.Errorf("found %v, want three revisions of torch", revisions)
	}
}
