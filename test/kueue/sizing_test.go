package kueue

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// wantWithinReservation waits until Kueue finds the job's pods ready, and holds
// those pods against its Workload.
func (tm team) wantWithinReservation(job string, pods int) {
	tm.Helper()
	running := tm.cluster.RunningPods(tm, tm.namespace, pods)
	for _, podSet := range tm.awaitWorkload(job, "PodsReady", metav1.ConditionTrue).Spec.PodSets {
		resources := podSet.Template.Spec.Containers[0].Resources
		reserved := corev1.ResourceList{}
		maps.Copy(reserved, resources.Limits)
		maps.Copy(reserved, resources.Requests)
		count := 0
		for _, pod := range running {
			if pod.Labels["jobset.sigs.k8s.io/replicatedjob-name"] != podSet.Name {
				continue
			}
			count++
			for name, request := range pod.Spec.Containers[0].Resources.Requests {
				if request.Cmp(reserved[name]) > 0 {
					tm.Errorf("pod %s requests %s %s, but Kueue reserved %v", pod.Name, &request, name, reserved)
				}
			}
		}
		if count > podSet.Count {
			tm.Errorf("%s runs %d pods, but Kueue reserved %d", podSet.Name, count, podSet.Count)
		}
	}
}

var suggestedNodes = regexp.MustCompile(`set spec\.trainer\.numNodes to (\d+)`)

// The conformance cases that Kueue sizes otherwise than we do either run within
// its reservation, or are refused with a spelling that does.
func TestCasesThatKueueSizesDifferently(t *testing.T) {
	outcomes := map[string]struct {
		refusal string
		pods    int
	}{
		"mpi-job-num-nodes-wins-launcher-as-node": {pods: 3},
		"mpi-num-nodes-from-runtime":              {"numNodes to 4", 5},
		"mpi-resources-plain-launcher":            {"set the resources on the runtime's containers", 3},
		"mpi-runtime-and-job-num-nodes":           {pods: 3},
		"mpi-runtime-num-nodes-launcher-as-node":  {"numNodes to 3", 3},
		"mpi-runtime-num-nodes-plain-launcher":    {"numNodes to 3", 4},
		"mpi-single-node":                         {pods: 1},
		"resources-without-ml-policy":             {pods: 2},
	}
	paths, err := filepath.Glob(filepath.Join(cluster.Root(), "test", "conformance", "faults", "*.yaml"))
	cluster.Must(t, err)
	t.Parallel()
	for _, path := range paths {
		text, err := os.ReadFile(path)
		cluster.Must(t, err)
		if !strings.Contains(string(text), "\n# kueue:") {
			continue
		}
		name := strings.TrimSuffix(filepath.Base(path), ".yaml")
		want, known := outcomes[name]
		if delete(outcomes, name); !known {
			t.Fatalf("no outcome is stated for %s", name)
		}
		t.Run(name, func(t *testing.T) {
			tm := newTeam(t, 100)
			manifest := strings.Replace(string(text), "  name: job\n", "  name: job\n  labels: {"+inQueue+"}\n", 1)
			refusal := tm.tryApply(manifest)
			if (refusal == "") != (want.refusal == "") || !strings.Contains(refusal, want.refusal) {
				t.Fatalf("got refusal %q, want %q", refusal, want.refusal)
			}
			if nodes := suggestedNodes.FindStringSubmatch(refusal); nodes != nil {
				tm.apply(jobManifest("job", "rt", inQueue, fmt.Sprintf("trainer: {numNodes: %s}", nodes[1])))
			} else if refusal != "" {
				tm.moveGPUsToWorkers()
			}
			tm.wantWithinReservation("job", want.pods)
		})
	}
	if len(outcomes) > 0 {
		t.Errorf("these cases were not found: %v", outcomes)
	}
}

func (tm team) moveGPUsToWorkers() {
	tm.Helper()
	jobs := strings.Fields(tm.kubectl("get", "trainingruntime", "rt", "-o", "jsonpath={.spec.template.spec.replicatedJobs[*].name}"))
	tm.kubectl("patch", "trainingruntime", "rt", "--type=json", fmt.Sprintf(
		`--patch=[{"op": "add", "path": "/spec/template/spec/replicatedJobs/%d/template/spec/template/spec/containers/0/resources", "value": {"limits": {"nvidia.com/gpu": 2}}}]`,
		slices.Index(jobs, "node")))
	tm.apply(jobManifest("job", "rt", inQueue, "trainer: {numNodes: 2}"))
}
