package apiserver

import (
	"context"
	"fmt"
	"testing"
	"testing/fstest"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	trainerclient "github.com/trainjob-apiserver/trainjob-apiserver/pkg/generated/clientset/versioned/typed/trainer/v1alpha1"
)

// oneRuntime is a store of at most one runtime, which counts generations as the registry does.
type oneRuntime struct {
	trainerclient.ClusterTrainingRuntimeInterface
	stored *v1alpha1.ClusterTrainingRuntime
}

func (f *oneRuntime) Get(_ context.Context, name string, _ metav1.GetOptions) (*v1alpha1.ClusterTrainingRuntime, error) {
	if f.stored == nil {
		return nil, apierrors.NewNotFound(trainer.Resource("clustertrainingruntimes"), name)
	}
	return f.stored.DeepCopy(), nil
}

func (f *oneRuntime) Create(_ context.Context, rt *v1alpha1.ClusterTrainingRuntime, _ metav1.CreateOptions) (*v1alpha1.ClusterTrainingRuntime, error) {
	f.stored = rt.DeepCopy()
	f.stored.Generation = 1
	return f.stored, nil
}

func (f *oneRuntime) Update(_ context.Context, rt *v1alpha1.ClusterTrainingRuntime, o metav1.UpdateOptions) (*v1alpha1.ClusterTrainingRuntime, error) {
	rt = rt.DeepCopy()
	if !equality.Semantic.DeepEqual(rt.Spec, f.stored.Spec) {
		rt.Generation++
	}
	if o.DryRun == nil {
		f.stored = rt
	}
	return rt, nil
}

// someJobs all use that runtime.
type someJobs struct {
	trainerclient.TrainJobInterface
	items []v1alpha1.TrainJob
}

func (f *someJobs) List(context.Context, metav1.ListOptions) (*v1alpha1.TrainJobList, error) {
	return &v1alpha1.TrainJobList{Items: f.items}, nil
}

type oneConfigMap struct {
	corev1client.ConfigMapInterface
	stored corev1.ConfigMap
}

func (f *oneConfigMap) Get(context.Context, string, metav1.GetOptions) (*corev1.ConfigMap, error) {
	return f.stored.DeepCopy(), nil
}

func (f *oneConfigMap) Update(_ context.Context, configMap *corev1.ConfigMap, _ metav1.UpdateOptions) (*corev1.ConfigMap, error) {
	f.stored = *configMap
	return configMap, nil
}

func TestRuntimeInstaller(t *testing.T) {
	runtimes, record, jobs := &oneRuntime{}, &oneConfigMap{}, &someJobs{items: make([]v1alpha1.TrainJob, 1)}
	for _, step := range []struct {
		name      string
		user      func()
		store     string
		shipped   int32
		wantNodes int32 // 0 for no runtime
		wantRetry bool
	}{
		{name: "first start", store: "a", shipped: 1, wantNodes: 1},
		{name: "upgrade", store: "a", shipped: 2, wantNodes: 2},
		{name: "upgrade under a queued job", store: "a", shipped: 3, wantNodes: 2, wantRetry: true, user: func() {
			jobs.items[0].Labels = map[string]string{trainer.QueueLabel: "team"}
		}},
		{name: "upgrade of only a comment", store: "a", shipped: 2, wantNodes: 2},
		{name: "upgrade once that job has finished", store: "a", shipped: 3, wantNodes: 3, user: func() {
			jobs.items[0].Status.Conditions = []metav1.Condition{{Type: trainer.ConditionComplete, Status: metav1.ConditionTrue}}
		}},
		{name: "edited", store: "a", shipped: 4, wantNodes: 9, user: func() {
			runtimes.stored.Spec.MLPolicy.NumNodes = new(int32(9))
			runtimes.stored.Generation++
		}},
		{name: "deleted", store: "a", shipped: 5, user: func() { runtimes.stored = nil }},
		{name: "a new store", store: "b", shipped: 5, wantNodes: 5},
		{name: "the user's own, of the same name", store: "c", shipped: 6, wantNodes: 5, user: func() { runtimes.stored.Annotations = nil }},
	} {
		if step.user != nil {
			step.user()
		}
		file := fmt.Appendf(nil, "# %s\n{metadata: {name: torch}, spec: {mlPolicy: {numNodes: %d}}}", step.name, step.shipped)
		installer := runtimeInstaller{files: fstest.MapFS{"runtimes/torch.yaml": {Data: file}}, storeID: step.store, runtimes: runtimes, jobs: jobs, configMaps: record}
		if err := installer.installAll(t.Context()); (err != nil) != step.wantRetry {
			t.Fatalf("%s: got error %v, want one: %t", step.name, err, step.wantRetry)
		}
		var nodes int32
		if runtimes.stored != nil {
			nodes = *runtimes.stored.Spec.MLPolicy.NumNodes
		}
		if nodes != step.wantNodes {
			t.Fatalf("%s: the runtime has %d nodes, want %d", step.name, nodes, step.wantNodes)
		}
	}
}
