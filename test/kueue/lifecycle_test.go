package kueue

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

const urgent = `
apiVersion: kueue.x-k8s.io/v1beta2
kind: WorkloadPriorityClass
metadata: {name: urgent}
value: 100
---`

func TestQueueAdmitPreemptReadmitFinish(t *testing.T) {
	tm := newTeam(t, 0)
	wantPodsOn := func(job string, count int, selector map[string]string) {
		t.Helper()
		tm.awaitWorkload(job, "PodsReady", metav1.ConditionTrue)
		for _, pod := range shared.RunningPods(t, tm.namespace, count) {
			if strings.HasPrefix(pod.Name, job+"-") && !maps.Equal(pod.Spec.NodeSelector, selector) {
				t.Errorf("pod %s selects %v, want %v", pod.Name, pod.Spec.NodeSelector, selector)
			}
		}
	}
	spot := map[string]string{"kubernetes.io/hostname": "node-0", "kubernetes.io/arch": "amd64"}
	reserved := map[string]string{"kubernetes.io/hostname": "node-1"}

	tm.apply(runtimeManifest("torch", "{numNodes: 2, torch: {}}") + jobManifest("low", "torch", inQueue, "ttlSecondsAfterFinished: 86400"))
	tm.awaitWorkload("low", "QuotaReserved", metav1.ConditionFalse)
	tm.awaitPhase("low", "Suspended")

	tm.setQuota(2, 0)
	tm.awaitPhase("low", "Running")
	wantPodsOn("low", 2, spot)

	tm.apply(urgent + jobManifest("high", "torch", inQueue+", kueue.x-k8s.io/priority-class: urgent", ""))
	tm.awaitPhase("low", "Suspended")
	wantPodsOn("high", 2, spot)

	tm.setQuota(2, 2)
	tm.awaitPhase("low", "Running")
	wantPodsOn("low", 4, reserved)

	shared.EndPods(t, tm.namespace, podsOf("low"), 0, "")
	tm.awaitPhase("low", "Complete")
	tm.awaitWorkload("low", "Finished", metav1.ConditionTrue)
	if ttl := ptr.Deref(tm.job("low").Spec.TTLSecondsAfterFinished, 0); ttl != 86400 {
		t.Errorf("after Kueue's writes, ttlSecondsAfterFinished is %d", ttl)
	}

	tm.kubectl("trainjob", "rerun", "low", "--name=again")
	wantPodsOn("again", 4, reserved)
}

// Kueue gives a finished step's quota away for good.
func TestReadmissionKeepsFinishedSteps(t *testing.T) {
	tm := newTeam(t, 3)
	tm.apply(withDownload(runtimeManifest("torch", "{numNodes: 2, torch: {}}")) + jobManifest("job", "torch", inQueue, ""))
	shared.RunningPods(t, tm.namespace, 1)
	shared.EndPods(t, tm.namespace, podsOf("job"), 0, "")
	shared.RunningPods(t, tm.namespace, 2)
	admitted := tm.awaitWorkload("job", "PodsReady", metav1.ConditionTrue)
	tm.kubectl("wait", "workload", admitted.Name, "--for=jsonpath={.status.reclaimablePods[0].name}=download")
	download := func() string { return tm.kubectl("get", "job", "job-download-0", "-o", "jsonpath={.metadata.uid}") }
	before := download()

	tm.kubectl("trainjob", "suspend", "job")
	tm.awaitWorkload("job", "QuotaReserved", metav1.ConditionFalse)
	tm.setQuota(0, 2)
	tm.kubectl("trainjob", "resume", "job")
	tm.awaitWorkload("job", "PodsReady", metav1.ConditionTrue)
	for _, pod := range shared.RunningPods(t, tm.namespace, 2) {
		if !maps.Equal(pod.Spec.NodeSelector, map[string]string{"kubernetes.io/hostname": "node-1"}) {
			t.Errorf("pod %s selects %v", pod.Name, pod.Spec.NodeSelector)
		}
	}
	if download() != before {
		t.Error("the finished step ran again")
	}
}

// Kueue writes these jobs back with a command of its own making.
func TestFrameworksThatRewriteTheCommand(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ runtime, mlPolicy, trainer string }{
		"TorchTune":               {"torchtune-llama3.2-1b", "{torch: {}}", "{command: [tune, run], args: [epochs=1]}"},
		"Flux, inherited command": {"flux", "{flux: {}}", "{numNodes: 2}"},
		"Flux":                    {"flux", "{flux: {}}", "{numNodes: 2, command: [sh, -c], args: [echo one two], env: [{name: A, value: b}]}"},
	} {
		t.Run(name, func(t *testing.T) {
			tm := newTeam(t, 0)
			tm.apply(runtimeManifest(tc.runtime, tc.mlPolicy) + jobManifest("job", tc.runtime, inQueue, "trainer: "+tc.trainer))
			written := tm.job("job").Spec.Trainer
			tm.setQuota(2, 0)
			admitted := tm.awaitWorkload("job", "PodsReady", metav1.ConditionTrue)
			tm.kubectl("patch", "workload", admitted.Name, "--type=merge", `--patch={"spec":{"active":false}}`)
			tm.awaitPhase("job", "Suspended")
			tm.awaitWorkload("job", "QuotaReserved", metav1.ConditionFalse)
			if diff := cmp.Diff(written, tm.job("job").Spec.Trainer); diff != "" {
				t.Errorf("spec.trainer changed (-want +got):\n%s", diff)
			}
		})
	}
}

func TestQueueingLaterAndScaling(t *testing.T) {
	tm := newTeam(t, 0)
	tm.apply(runtimeManifest("torch", "{torch: {}}") +
		jobManifest("job", "torch", "", "suspend: true, trainer: {resourcesPerNode: {limits: {nvidia.com/gpu: 1}}}"))
	label := []string{"label", "trainjob", "job", trainer.QueueLabel + "=main"}
	tm.wantRefusal(`Kueue reserves only 0 of 1 cpu`, label...)
	tm.kubectl("patch", "trainjob", "job", "--type=merge", `--patch={"spec":{"trainer":{"resourcesPerNode":{"requests":{"cpu":1}}}}}`)
	tm.kubectl(label...)
	tm.awaitWorkload("job", "QuotaReserved", metav1.ConditionFalse)

	tm.wantRefusal("spec.trainer.resourcesPerNode", "patch", "trainjob", "job", "--type=merge", `--patch={"spec":{"trainer":{"resourcesPerNode":{"requests":null}}}}`)
	tm.kubectl("scale", "trainjob", "job", "--replicas=3")
	tm.setQuota(3, 0)
	tm.wantWithinReservation("job", 3)
}

func TestRuntimeShrinksWhileQueued(t *testing.T) {
	tm := newTeam(t, 0)
	tm.apply(runtimeManifest("torch", "{numNodes: 3, torch: {}}") + jobManifest("job", "torch", inQueue, ""))
	tm.apply(runtimeManifest("torch", "{numNodes: 1, torch: {}}"))
	tm.setQuota(1, 0)
	// Kueue looks at a job again only when the job or its Workload changes.
	cluster.Eventually(t, func() error {
		tm.kubectl("annotate", "trainjob", "job", "--overwrite", "seen="+tm.job("job").ResourceVersion)
		if events := tm.kubectl("get", "events", "--field-selector=reason=AdmissionRefused"); !strings.Contains(events, "the runtime has changed") {
			return fmt.Errorf("no event tells of the refused admission: %s", events)
		}
		return nil
	})
	if job := tm.job("job"); !*job.Spec.Suspend {
		t.Fatal("a job of three nodes started on the quota for one")
	}

	tm.apply(runtimeManifest("torch", "{numNodes: 3, torch: {}}"))
	tm.setQuota(3, 0)
	tm.wantWithinReservation("job", 3)
}

const multiKueue = `
apiVersion: kueue.x-k8s.io/v1beta2
kind: MultiKueueCluster
metadata: {name: TEAM}
spec: {clusterSource: {kubeConfig: {locationType: Secret, location: TEAM}}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: MultiKueueConfig
metadata: {name: TEAM}
spec: {clusters: [TEAM]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata: {name: TEAM}
spec:
  controllerName: kueue.x-k8s.io/multikueue
  parameters: {apiGroup: kueue.x-k8s.io, kind: MultiKueueConfig, name: TEAM}
`

func TestMultiKueue(t *testing.T) {
	manager := newTeam(t, 2)
	worker := team{t, cluster.Start(t, cluster.Options{}), manager.namespace}
	cluster.Must(t, worker.cluster.StartKueue(t.Context()))
	worker.kubectl("create", "namespace", worker.namespace)
	worker.setQuota(2, 0)
	for _, tm := range []team{manager, worker} {
		tm.apply(runtimeManifest("torch", "{numNodes: 2, torch: {}}"))
	}
	shared.Kubectl(t, "create", "secret", "generic", manager.namespace, "--namespace=kueue-system", "--from-file=kubeconfig="+worker.cluster.Kubeconfig)
	manager.apply(multiKueue)
	manager.kubectl("patch", "clusterqueue", manager.namespace, "--type=merge",
		fmt.Sprintf(`--patch={"spec":{"admissionChecksStrategy":{"admissionChecks":[{"name":%q}]}}}`, manager.namespace))
	job := jobManifest("job", "torch", inQueue, "")
	cluster.Eventually(t, func() error {
		result := shared.TryKubectl(t, job, "create", "--dry-run=server", "-n", manager.namespace, "-f", "-", "-o", "jsonpath={.spec.managedBy}")
		if result.Stdout != trainer.ManagedByMultiKueue {
			return fmt.Errorf("no job is given to MultiKueue yet: %+v", result)
		}
		return nil
	})

	manager.apply(job)
	worker.cluster.RunningPods(t, worker.namespace, 2)
	manager.awaitPhase("job", "Running")
	worker.cluster.EndPods(t, worker.namespace, podsOf("job"), 0, "")
	manager.awaitPhase("job", "Complete")
	manager.awaitWorkload("job", "Finished", metav1.ConditionTrue)
	if status := manager.job("job").Status; status.StartTime == nil || status.CompletionTime == nil {
		t.Errorf("the mirrored status lacks its times: %+v", status)
	}
	if local := manager.kubectl("get", "jobsets", "-o", "name"); local != "" {
		t.Errorf("the manager made %s", local)
	}
}
