package kueue

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// pluginQueue has room for one pluginJob.
const pluginQueue = `
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: %[1]s}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: %[1]s}
spec:
  namespaceSelector: {}
  resourceGroups:
  - coveredResources: [cpu]
    flavors: [{name: %[1]s, resources: [{name: cpu, nominalQuota: 1}]}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: research}
spec: {clusterQueue: %[1]s}
`

const pluginJob = `
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: first
  labels: {kueue.x-k8s.io/queue-name: research}
spec:
  runtimeRef: {name: torch-distributed}
  trainer:
    numNodes: 1
    resourcesPerNode: {requests: {cpu: 1}}
`

func TestPluginSteersQueuedJobs(t *testing.T) {
	t.Parallel()
	cluster.Must(t, startKueue())
	namespace := shared.Namespace(t)
	plugin := func(args ...string) string {
		t.Helper()
		return shared.Kubectl(t, append([]string{"trainjob", "-n", namespace}, args...)...)
	}
	awaitStatus := func(job, want string) {
		t.Helper()
		cluster.Eventually(t, func() error {
			if status := plugin("status", job); !strings.Contains(status, want) {
				return fmt.Errorf("no %q in:\n%s", want, status)
			}
			return nil
		})
	}
	shared.Apply(t, namespace, fmt.Sprintf(pluginQueue, namespace))
	shared.Apply(t, namespace, pluginJob)
	awaitStatus("first", "node: 1/1 running")

	plugin("rerun", "first", "--name=second")
	awaitStatus("second", "Waiting in queue research: couldn't assign flavors")

	plugin("suspend", "first")
	awaitStatus("first", "Suspended and out of queue research")
	awaitStatus("second", "node: 1/1 running")

	plugin("resume", "first")
	awaitStatus("first", "Waiting in queue research: couldn't assign flavors")
	shared.EndPods(t, namespace, "jobset.sigs.k8s.io/jobset-name=second", 0, "")
	awaitStatus("first", "node: 1/1 running")
}
