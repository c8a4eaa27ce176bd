package recovery

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

func TestCrashes(t *testing.T) {
	rounds := 3
	if *soak {
		rounds = 50
	}
	l := newLoad(newSite(t))
	for round := range rounds {
		l.during(func() {
			time.Sleep(l.randomMoment())
			cluster.Must(t, l.Kill(cluster.Server))
		})
		// Some crashes come while the server recovers from the last one.
		if round%3 == 1 {
			l.launch(cluster.Server)
			time.Sleep(l.randomMoment())
			cluster.Must(t, l.Kill(cluster.Server))
		}
		l.start()
		l.verify()
	}
	l.verifyPins()
}

func TestHostOutage(t *testing.T) {
	outage := 3 * time.Second
	if *soak {
		outage = time.Minute
	}
	l := newLoad(newSite(t))
	server := l.PID(cluster.Server)
	l.during(func() {
		time.Sleep(l.randomMoment())
		cluster.Must(t, l.Kill(cluster.Host))
	})
	time.Sleep(outage)
	cluster.Must(t, l.Up(t.Context()))
	if l.PID(cluster.Server) != server {
		t.Error("the server did not outlive the outage")
	}
	l.verify()
	l.verifyPins()
}

// jobState is what a client can have been told of a job. The zero value is its absence.
type jobState struct {
	uid       types.UID
	suspended bool
	applied   string
}

// client is a user with a few job names of their own, who makes one request at a time.
type client struct {
	random       *rand.Rand
	acknowledged map[string]jobState
	// A request that failed may or may not have been carried out.
	doubtful string
	ifDone   jobState
}

type load struct {
	*site
	random  *rand.Rand
	clients []*client
	writes  atomic.Int64
	sshKeys map[types.UID]map[string][]byte
	jobSets map[types.UID]types.UID
}

func newLoad(s *site) *load {
	s.t.Logf("seed %d", *seed)
	l := &load{site: s, random: rand.New(rand.NewPCG(*seed, 0)), sshKeys: map[types.UID]map[string][]byte{}, jobSets: map[types.UID]types.UID{}}
	for i := range 4 {
		c := &client{random: rand.New(rand.NewPCG(*seed, uint64(i+1))), acknowledged: map[string]jobState{}}
		for j := range 3 {
			c.acknowledged[fmt.Sprintf("job-%d-%d", i, j)] = jobState{}
		}
		l.clients = append(l.clients, c)
	}
	s.t.Cleanup(func() {
		if s.t.Logf("%d writes were acknowledged", l.writes.Load()); l.writes.Load() == 0 {
			s.t.Fail()
		}
	})
	return l
}

func (l *load) randomMoment() time.Duration {
	return time.Duration(l.random.Int64N(int64(time.Second)))
}

// during runs every client until a request of theirs fails, and the fault once each has had an answer.
func (l *load) during(fault func()) {
	var clients, started sync.WaitGroup
	for _, c := range l.clients {
		started.Add(1)
		clients.Go(func() {
			err := l.step(l.t.Context(), c)
			started.Done()
			for err == nil {
				time.Sleep(time.Duration(c.random.IntN(40)) * time.Millisecond)
				err = l.step(l.t.Context(), c)
			}
		})
	}
	started.Wait()
	fault()
	clients.Wait()
}

// unknownUID stands for whatever UID an unanswered create was given.
const unknownUID = "unknown"

func (l *load) step(ctx context.Context, c *client) (err error) {
	jobs := l.Trainer.TrainerV1alpha1().TrainJobs(l.namespace)
	names := slices.Sorted(maps.Keys(c.acknowledged))
	name := names[c.random.IntN(len(names))]
	next := c.acknowledged[name]
	switch choice := c.random.IntN(5); {
	case next.uid == "":
		// Editing the runtime first makes this job bring a new pin with it.
		runtime := []string{torch, mpi}[c.random.IntN(2)]
		edit := fmt.Appendf(nil, `{"metadata":{"annotations":{"edit":"%d"}}}`, c.random.Uint64())
		if _, err := l.Trainer.TrainerV1alpha1().ClusterTrainingRuntimes().Patch(ctx, runtime, types.MergePatchType, edit, metav1.PatchOptions{}); err != nil {
			return err
		}
		next = jobState{uid: unknownUID, suspended: choice < 3}
		var job *v1alpha1.TrainJob
		if job, err = jobs.Create(ctx, newJob(name, runtime, next.suspended), metav1.CreateOptions{}); err == nil {
			next.uid = job.UID
		}
	case choice == 0:
		next, err = jobState{}, jobs.Delete(ctx, name, metav1.DeleteOptions{})
	case choice == 1:
		next.suspended = !next.suspended
		_, err = jobs.Patch(ctx, name, types.MergePatchType, fmt.Appendf(nil, `{"spec":{"suspend":%t}}`, next.suspended), metav1.PatchOptions{})
	default:
		next.applied = fmt.Sprint(c.random.Uint64())
		manifest := fmt.Appendf(nil, "{apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainJob, metadata: {name: %s, annotations: {applied: %q}}}", name, next.applied)
		_, err = jobs.Patch(ctx, name, types.ApplyPatchType, manifest, metav1.PatchOptions{FieldManager: "load"})
	}
	if err != nil {
		c.doubtful, c.ifDone = name, next
		return err
	}
	c.acknowledged[name] = next
	l.writes.Add(1)
	return nil
}

func (l *load) verify() {
	t := l.t
	t.Helper()
	var list *v1alpha1.TrainJobList
	cluster.Eventually(t, func() (err error) {
		list, err = l.Trainer.TrainerV1alpha1().TrainJobs(l.namespace).List(t.Context(), metav1.ListOptions{})
		return err
	})
	stored := map[string]jobState{}
	for _, job := range list.Items {
		stored[job.Name] = jobState{uid: job.UID, suspended: *job.Spec.Suspend, applied: job.Annotations["applied"]}
	}
	for _, c := range l.clients {
		if c.ifDone.uid == unknownUID {
			c.ifDone.uid = stored[c.doubtful].uid
		}
		for name, want := range c.acknowledged {
			if got := stored[name]; got != want && (name != c.doubtful || got != c.ifDone) {
				t.Fatalf("%s is %+v, but %+v was acknowledged", name, got, want)
			}
			c.acknowledged[name] = stored[name]
		}
		c.doubtful, c.ifDone = "", jobState{}
	}
	cluster.Eventually(t, func() error { return l.childrenMatch(list.Items, stored) })
}

// childrenMatch also remembers each job's JobSet and SSH key, and ends the test if one changes.
func (l *load) childrenMatch(jobs []v1alpha1.TrainJob, stored map[string]jobState) error {
	jobSets, err := l.JobSets.JobsetV1alpha2().JobSets(l.namespace).List(l.t.Context(), metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, jobSet := range jobSets.Items {
		job := stored[jobSet.Name]
		if metav1.GetControllerOf(&jobSet).UID != job.uid || ptr.Deref(jobSet.Spec.Suspend, false) != job.suspended {
			return fmt.Errorf("JobSet %s does not match its job, %+v", jobSet.Name, job)
		}
		if first, seen := l.jobSets[job.uid]; seen && first != jobSet.UID {
			l.t.Fatalf("JobSet %s was replaced", jobSet.Name)
		}
		l.jobSets[job.uid] = jobSet.UID
	}
	if len(jobSets.Items) != len(jobs) {
		return fmt.Errorf("%d JobSets for %d jobs", len(jobSets.Items), len(jobs))
	}
	secrets, err := l.Kube.CoreV1().Secrets(l.namespace).List(l.t.Context(), metav1.ListOptions{})
	if err != nil {
		return err
	}
	keyed := sets.New[types.UID]()
	for _, secret := range secrets.Items {
		job := metav1.GetControllerOf(&secret).UID
		if first, seen := l.sshKeys[job]; seen && !reflect.DeepEqual(first, secret.Data) {
			l.t.Fatalf("the key in %s changed", secret.Name)
		}
		l.sshKeys[job] = secret.Data
		keyed.Insert(job)
	}
	for _, job := range jobs {
		if job.Spec.RuntimeRef.Name == mpi && !keyed.Has(job.UID) {
			return fmt.Errorf("%s has no SSH key", job.Name)
		}
	}
	return nil
}

// verifyPins reads the store itself, since no API shows unused pins. Those are
// marked, and go a minute later; only a soak waits for that.
func (l *load) verifyPins() {
	l.t.Helper()
	cluster.Eventually(l.t, func() error {
		used, stored, unmarked := sets.New[string](), sets.New[string](), sets.New[string]()
		for key, value := range l.readSnapshot(l.backup()) {
			var object metav1.PartialObjectMetadata
			cluster.Must(l.t, json.Unmarshal(value, &object))
			switch hash := object.Annotations[trainer.RuntimeRevisionAnnotation]; {
			case object.Kind == trainer.TrainJobKind:
				used.Insert(hash)
			case strings.Contains(key, "revisions/"):
				stored.Insert(hash)
				if object.DeletionTimestamp == nil || *soak {
					unmarked.Insert(hash)
				}
			}
		}
		if missing := used.Difference(stored); len(missing) > 0 {
			l.t.Fatalf("pins are missing: %v", sets.List(missing))
		}
		if leaked := unmarked.Difference(used); len(leaked) > 0 {
			return fmt.Errorf("pins are leaked: %v", sets.List(leaked))
		}
		return nil
	})
}
