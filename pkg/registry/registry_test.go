package registry

import (
	"bytes"
	"context"
	"crypto/aes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage/value"
	aestransformer "k8s.io/apiserver/pkg/storage/value/encrypt/aes"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/tools/cache"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/registrytest"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/revision"
)

const runtimeYAML = `
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata: {name: torch}
spec:
  mlPolicy: {numNodes: 2, torch: {}}
  template:
    spec:
      replicatedJobs:
      - name: node
        template:
          metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}
          spec: {template: {spec: {containers: [{name: node, image: private-image}]}}}
`

const jobYAML = `
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata: {generateName: job-}
spec: {runtimeRef: {name: torch, kind: TrainingRuntime}}
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func decode[T runtime.Object](manifest string) T {
	return must(runtime.Decode(install.Codecs.UniversalDecoder(), []byte(manifest))).(T)
}

// server calls storage as the request handlers do, in one namespace.
type server struct {
	*Registry
	ctx            context.Context
	jobs, runtimes rest.StandardStorage
}

func open(t *testing.T, etcd *registrytest.Etcd) *server {
	r := must(New(Options{RESTOptions: etcd, Host: fake.NewClientset(&schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: "high"}})}))
	t.Cleanup(r.Destroy)
	resources := r.Storage("v1alpha1")
	return &server{r, request.WithNamespace(t.Context(), "team"), resources["trainjobs"].(rest.StandardStorage), resources["trainingruntimes"].(rest.StandardStorage)}
}

// put creates or replaces, as an apply does.
func (s *server) put(storage rest.Updater, obj runtime.Object, validate rest.ValidateObjectFunc, dryRun ...string) (runtime.Object, error) {
	out, _, err := storage.Update(s.ctx, obj.(metav1.Object).GetName(), rest.DefaultUpdatedObjectInfo(obj), validate, nil, true, &metav1.UpdateOptions{DryRun: dryRun})
	return out, err
}

func (s *server) createJob() (*trainer.TrainJob, error) {
	obj, err := s.jobs.Create(s.ctx, decode[*trainer.TrainJob](jobYAML), nil, &metav1.CreateOptions{})
	job, _ := obj.(*trainer.TrainJob)
	return job, err
}

func TestAJobPinsWhatAnotherReplicaJustWrote(t *testing.T) {
	etcd := registrytest.NewEtcd(t)
	writer, creator := open(t, etcd), open(t, etcd)
	rt := decode[*trainer.Runtime](runtimeYAML)
	var jobs []*trainer.TrainJob
	for nodes := range int32(20) {
		rt.Spec.MLPolicy.NumNodes = new(nodes + 1)
		must(writer.put(writer.runtimes, rt, nil))
		jobs = append(jobs, must(creator.createJob()))
	}
	if _, _, err := writer.runtimes.Delete(writer.ctx, rt.Name, rest.ValidateAllObjectFunc, nil); err != nil {
		t.Fatal(err)
	}
	for i, job := range jobs {
		if nodes := *must(writer.Pinned(t.Context(), job)).Spec.MLPolicy.NumNodes; int(nodes) != i+1 {
			t.Errorf("job %d is pinned to a runtime of %d nodes", i+1, nodes)
		}
	}
	if _, err := creator.createJob(); !apierrors.IsInvalid(err) || !strings.Contains(err.Error(), "spec.runtimeRef") {
		t.Errorf("a job of the deleted runtime gave %v", err)
	}
}

func TestOnlyAnAcceptedJobWritesAndOnlyTheFirstWritesARevision(t *testing.T) {
	etcd := registrytest.NewEtcd(t)
	s := open(t, etcd)
	must(s.put(s.runtimes, decode[*trainer.Runtime](runtimeYAML), nil))

	deny := func(context.Context, runtime.Object) error { return errors.New("a webhook says no") }
	for _, step := range []struct {
		name     string
		apply    bool
		nodes    int32
		validate rest.ValidateObjectFunc
		dryRun   []string
		accepted bool
		writes   int64
	}{
		{name: "dry-create", nodes: 1, dryRun: []string{metav1.DryRunAll}, accepted: true},
		{name: "dry-apply", nodes: 1, dryRun: []string{metav1.DryRunAll}, accepted: true, apply: true},
		{name: "invalid-create"},
		{name: "invalid-apply", apply: true},
		{name: "denied-create", nodes: 1, validate: deny},
		{name: "denied-apply", nodes: 1, validate: deny, apply: true},
		{name: "first", nodes: 1, accepted: true, writes: 2, apply: true},
		{name: "second", nodes: 1, accepted: true, writes: 1},
		{name: "third", nodes: 1, accepted: true, writes: 1, apply: true},
	} {
		job := decode[*trainer.TrainJob](jobYAML)
		job.Name, job.Spec.Trainer = step.name, &trainer.Trainer{NumNodes: &step.nodes}
		before := etcd.Writes()
		var out runtime.Object
		var err error
		if step.apply {
			out, err = s.put(s.jobs, job, step.validate, step.dryRun...)
		} else {
			out, err = s.jobs.Create(s.ctx, job, step.validate, &metav1.CreateOptions{DryRun: step.dryRun})
		}
		if writes := etcd.Writes() - before; (err == nil) != step.accepted || writes != step.writes {
			t.Errorf("%s: %d writes, want %d; error: %v", step.name, writes, step.writes, err)
		} else if err == nil && revision.HashOf(out.(metav1.Object)) == "" {
			t.Errorf("%s: the job names no revision", step.name)
		}
	}
}

func TestAnUnchangedRuntimeIsNotDecodedAgain(t *testing.T) {
	s := open(t, registrytest.NewEtcd(t))
	must(s.put(s.runtimes, decode[*trainer.Runtime](runtimeYAML), nil))
	ref := decode[*trainer.TrainJob](jobYAML).Spec.RuntimeRef
	first := must(s.Registry.runtimes.Current(s.ctx, ref))
	if second := must(s.Registry.runtimes.Current(s.ctx, ref)); first == nil || first != second {
		t.Errorf("got revisions %p and %p, want the same one", first, second)
	}
	if other := must(s.Registry.runtimes.Current(request.WithNamespace(s.ctx, "other"), ref)); other != nil {
		t.Error("another namespace's runtime was found")
	}
}

func TestRevisionsAreEncryptedAndRotatedWithTheRest(t *testing.T) {
	etcd := registrytest.NewEtcd(t)
	withKeys := func(names ...string) *server {
		var keys []value.PrefixTransformer
		for _, name := range names {
			cipher := aestransformer.NewCBCTransformer(must(aes.NewCipher(bytes.Repeat([]byte(name), 32))))
			keys = append(keys, value.PrefixTransformer{Prefix: []byte(name), Transformer: cipher})
		}
		etcd.Transformers = map[string]value.Transformer{"trainingruntimes": value.NewPrefixTransformers(nil, keys...)}
		return open(t, etcd)
	}
	s := withKeys("a")
	must(s.put(s.runtimes, decode[*trainer.Runtime](runtimeYAML), nil))
	job := must(s.createJob())
	for key, stored := range etcd.Values() {
		if strings.Contains(stored, "private-image") {
			t.Errorf("%s is plain text", key)
		}
	}

	s = withKeys("b", "a")
	must(s.put(s.runtimes, decode[*trainer.Runtime](runtimeYAML), nil))
	must(s.put(s.jobs, job, nil))
	if _, err := withKeys("b").Pinned(t.Context(), job); err != nil {
		t.Errorf("after every object was rewritten, the old key is still needed: %v", err)
	}
}

func TestVolcanoNeedsItsPriorityClass(t *testing.T) {
	s := open(t, registrytest.NewEtcd(t))
	volcano := &trainer.PodGroupPolicy{Volcano: &trainer.VolcanoPolicy{}}
	for _, tc := range []struct {
		policy  *trainer.PodGroupPolicy
		class   string
		refused bool
	}{{volcano, "", false}, {volcano, "high", false}, {volcano, "absent", true}, {nil, "absent", false}} {
		rt := decode[*trainer.Runtime](runtimeYAML)
		rt.Spec.PodGroupPolicy = tc.policy
		rt.Spec.Template.Spec.ReplicatedJobs[0].Template.Spec.Template.Spec.PriorityClassName = tc.class
		must(s.put(s.runtimes, rt, nil))
		if _, err := s.createJob(); (err != nil) != tc.refused || tc.refused && !strings.Contains(err.Error(), `priorityClassName "absent"`) {
			t.Errorf("class %q under %v gave %v", tc.class, tc.policy, err)
		}
	}
}

func TestJobsFeedsAnInformer(t *testing.T) {
	s := open(t, registrytest.NewEtcd(t))
	must(s.put(s.runtimes, decode[*trainer.Runtime](runtimeYAML), nil))
	informer := cache.NewSharedInformer(s.Jobs(), &trainer.TrainJob{}, 0)
	sees := func(job *trainer.TrainJob, want bool) {
		t.Helper()
		err := wait.PollUntilContextTimeout(t.Context(), 10*time.Millisecond, registrytest.Patience, true, func(context.Context) (bool, error) {
			obj, found, err := informer.GetStore().Get(job)
			if _, typed := obj.(*trainer.TrainJob); found && !typed {
				err = fmt.Errorf("the informer holds a %T", obj)
			}
			return found == want, err
		})
		if err != nil {
			t.Fatal(err)
		}
	}

	listed := must(s.createJob())
	go informer.RunWithContext(t.Context())
	sees(listed, true)
	sees(must(s.createJob()), true)
	if _, _, err := s.jobs.Delete(s.ctx, listed.Name, rest.ValidateAllObjectFunc, nil); err != nil {
		t.Fatal(err)
	}
	sees(listed, false)
	if hashes := must(s.Registry.jobs.PinnedHashes(t.Context())); len(hashes) != 1 || !hashes.Has(revision.HashOf(listed)) {
		t.Errorf("the remaining job keeps %v in use", hashes)
	}
}
