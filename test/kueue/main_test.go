// Package kueue tests the product under the real Kueue, with waitForPodsReady on.
package kueue

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

var shared *cluster.Cluster

func TestMain(m *testing.M) {
	os.Exit(cluster.Main(m, cluster.Options{}, &shared))
}

var startKueue = sync.OnceValue(func() error { return shared.StartKueue(context.Background()) })

// team is a namespace with a ClusterQueue and two flavors of its own.
type team struct {
	*testing.T
	cluster   *cluster.Cluster
	namespace string
}

const queues = `
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: TEAM-spot}
spec: {nodeLabels: {kubernetes.io/hostname: node-0, kubernetes.io/arch: amd64}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: TEAM-reserved}
spec: {nodeLabels: {kubernetes.io/hostname: node-1}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: TEAM}
spec:
  namespaceSelector: {}
  preemption: {withinClusterQueue: LowerPriority}
  resourceGroups:
  - coveredResources: [cpu, memory, nvidia.com/gpu]
    flavors:
    - name: TEAM-spot
      resources: [{name: cpu, nominalQuota: %d}, {name: memory, nominalQuota: 1Ti}, {name: nvidia.com/gpu, nominalQuota: 100}]
    - name: TEAM-reserved
      resources: [{name: cpu, nominalQuota: %d}, {name: memory, nominalQuota: 1Ti}, {name: nvidia.com/gpu, nominalQuota: 100}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: main}
spec: {clusterQueue: TEAM}
`

// newTeam starts with the given CPU quota on the spot flavor.
func newTeam(t *testing.T, cpus int) team {
	t.Helper()
	t.Parallel()
	cluster.Must(t, startKueue())
	tm := team{t, shared, shared.Namespace(t)}
	tm.setQuota(cpus, 0)
	return tm
}

func (tm team) setQuota(spot, reserved int) { tm.apply(fmt.Sprintf(queues, spot, reserved)) }

// apply waits out the moment in which Kueue's webhook has not yet seen a new runtime.
func (tm team) apply(manifest string) {
	tm.Helper()
	if refusal := tm.tryApply(manifest); refusal != "" {
		tm.Fatal(refusal)
	}
}

func (tm team) tryApply(manifest string) (refusal string) {
	tm.Helper()
	cluster.Eventually(tm, func() error {
		result := tm.cluster.TryKubectl(tm, strings.ReplaceAll(manifest, "TEAM", tm.namespace), "-n", tm.namespace, "apply", "--server-side", "-f", "-")
		if refusal = ""; result.Code != 0 {
			refusal = result.Stderr
		}
		if strings.Contains(refusal, "vtrainjob.kb.io") && strings.Contains(refusal, "not found") {
			return fmt.Errorf("%s", refusal)
		}
		return nil
	})
	return refusal
}

func (tm team) kubectl(args ...string) string {
	tm.Helper()
	return tm.cluster.Kubectl(tm, append(args, "--namespace="+tm.namespace)...)
}

func (tm team) wantRefusal(want string, args ...string) {
	tm.Helper()
	if result := tm.cluster.TryKubectl(tm, "", append(args, "--namespace="+tm.namespace)...); result.Code == 0 || !strings.Contains(result.Stderr, want) {
		tm.Fatalf("kubectl %v: got %+v, want a refusal with %q", args, result, want)
	}
}

func (tm team) job(name string) *v1alpha1.TrainJob {
	tm.Helper()
	job, err := tm.cluster.Trainer.TrainerV1alpha1().TrainJobs(tm.namespace).Get(tm.Context(), name, metav1.GetOptions{})
	cluster.Must(tm, err)
	return job
}

func (tm team) awaitPhase(name string, want v1alpha1.TrainJobPhase) {
	tm.Helper()
	cluster.Eventually(tm, func() error {
		if status := tm.job(name).Status; status.Phase != want {
			return fmt.Errorf("job %s is not %s: %+v\n%s", name, want, status, tm.cluster.LogTail(cluster.Kueue))
		}
		return nil
	})
}

// workload is the part of Kueue's Workload that the tests read.
type workload struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		PodSets []struct {
			Name     string
			Count    int
			Template corev1.PodTemplateSpec
		}
	}
	Status struct{ Conditions []metav1.Condition }
}

var workloads = schema.GroupVersionResource{Group: "kueue.x-k8s.io", Version: "v1beta2", Resource: "workloads"}

// awaitWorkload waits until the job's Workload has a condition with the given status.
func (tm team) awaitWorkload(job, condition string, status metav1.ConditionStatus) (found workload) {
	tm.Helper()
	selector := metav1.ListOptions{LabelSelector: "kueue.x-k8s.io/job-uid=" + string(tm.job(job).UID)}
	cluster.Eventually(tm, func() error {
		list, err := tm.cluster.Dynamic.Resource(workloads).Namespace(tm.namespace).List(tm.Context(), selector)
		if err != nil || len(list.Items) != 1 {
			return fmt.Errorf("want one Workload for %s: %v, %w", job, list, err)
		}
		text, err := list.Items[0].MarshalJSON()
		cluster.Must(tm, err)
		found = workload{}
		cluster.Must(tm, json.Unmarshal(text, &found))
		if !meta.IsStatusConditionPresentAndEqual(found.Status.Conditions, condition, status) {
			return fmt.Errorf("the Workload of %s lacks %s=%s: %v", job, condition, status, found.Status.Conditions)
		}
		return nil
	})
	return found
}

func podsOf(job string) string { return "jobset.sigs.k8s.io/jobset-name=" + job }

func runtimeManifest(name, mlPolicy string) string {
	return fmt.Sprintf(`
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata: {name: %s}
spec:
  mlPolicy: %s
  template:
    spec:
      replicatedJobs:
      - name: node
        template:
          metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}
          spec: {template: {spec: {containers: [{name: node, image: train, command: [train], resources: {requests: {cpu: 1}}}]}}}
---`, name, mlPolicy)
}

// withDownload puts a step ahead of a runtime's nodes.
func withDownload(runtime string) string {
	return strings.Replace(runtime, "      - name: node\n", `      - name: download
        template: {spec: {template: {spec: {containers: [{name: fetch, image: fetch, resources: {requests: {cpu: 1}}}]}}}}
      - name: node
        dependsOn: [{name: download, status: Complete}]
`, 1)
}

func jobManifest(name, runtime, labels, spec string) string {
	return fmt.Sprintf(`
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata: {name: %s, labels: {%s}}
spec: {runtimeRef: {name: %s, kind: TrainingRuntime}, %s}
---`, name, labels, runtime, spec)
}

const inQueue = "kueue.x-k8s.io/queue-name: main"
