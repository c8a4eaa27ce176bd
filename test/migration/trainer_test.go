package migration

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// runtimeManifest takes a name, metadata and an image.
const runtimeManifest = `
apiVersion: trainer.kubeflow.org/v1alpha1
kind: ClusterTrainingRuntime
metadata: {name: %s, %s}
spec:
  mlPolicy: {numNodes: 1, torch: {}}
  template:
    spec:
      replicatedJobs:
      - name: node
        replicas: 1
        template:
          metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}
          spec: {template: {spec: {containers: [{name: node, image: "%s", resources: {requests: {cpu: 1}}}]}}}
`

const queues = `
{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: any}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: two-cpus}
spec:
  namespaceSelector: {}
  resourceGroups: [{coveredResources: [cpu], flavors: [{name: any, resources: [{name: cpu, nominalQuota: 2}]}]}]
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: team}, spec: {clusterQueue: two-cpus}}
`

const jobManifest = `
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata: {name: %s, %s}
spec:
  managedBy: trainer.kubeflow.org/trainjob-controller
  runtimeRef: {apiGroup: trainer.kubeflow.org, kind: ClusterTrainingRuntime, name: torch}
  suspend: %t
  trainer: {numNodes: %d}
`

const jobSetManifest = `
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: %[1]s
  ownerReferences:
  - {apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainJob, name: %[1]s, uid: %s, controller: true, blockOwnerDeletion: true}
spec:
  suspend: %t
  replicatedJobs:
  - name: node
    template: {spec: {parallelism: 2, completions: 2, template: {spec: {containers: [{name: node, image: "torch:pinned"}]}}}}
`

// usersOwnManifest is of a kind that neither Trainer nor we give to a job.
const usersOwnManifest = `
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: %[1]s
  ownerReferences: [{apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainJob, name: %[1]s, uid: %s}]
spec: {podSelector: {}}
`

// runningPods is how many pods the jobs of installTrainer have.
const runningPods = 4

// installTrainer sets up by hand what Trainer's controller would have, beside a real Kueue.
func (s *scene) installTrainer(t *testing.T) {
	s.Kubectl(t, "apply", "--server-side", "-f", "testdata/crds.yaml", "-f", "testdata/controller.yaml")
	for _, resource := range []string{"trainjobs", "trainingruntimes", "clustertrainingruntimes", "optimizationjobs"} {
		cluster.Must(t, s.AwaitResource(t.Context(), trainer.OwnerKind.GroupVersion().String(), resource))
	}
	cluster.Must(t, s.StartKueue(t.Context()))
	cluster.Must(t, s.Restart(t.Context(), cluster.ControllerManager))
	s.Apply(t, s.namespace, queues+"---"+fmt.Sprintf(runtimeManifest, "torch", "finalizers: [trainer.kubeflow.org/resource-in-use]", "torch:live"))

	const (
		queued    = "labels: {kueue.x-k8s.io/queue-name: team}"
		running   = `{"jobsStatus": [{"name": "node", "active": 1, "ready": 1, "succeeded": 0, "failed": 0, "suspended": 0}]}`
		condition = `{"conditions": [{"type": %[1]q, "status": "True", "reason": %[1]q, "message": %[2]q, "lastTransitionTime": "2027-01-02T03:04:05Z"}]}`
	)
	suspended, complete := fmt.Sprintf(condition, "Suspended", "TrainJob is suspended"), fmt.Sprintf(condition, "Complete", "jobset completed")
	for _, job := range []struct {
		name, metadata string
		nodes          int
		status         string
	}{
		{"running", "finalizers: [example.com/hold]", 2, running},
		{"admitted", queued, 2, running},
		{"queued", queued, 2, suspended},
		{"suspended", "", 2, suspended},
		{"finished", "", 2, complete},
		{"no-nodes", "", 0, complete},
	} {
		cluster.Eventually(t, func() error {
			// Kueue's webhook fails until it has seen the runtime.
			manifest := fmt.Sprintf(jobManifest, job.name, job.metadata, job.status == suspended, job.nodes)
			if result := s.TryKubectl(t, manifest, "-n", s.namespace, "create", "-f", "-"); result.Code != 0 {
				return fmt.Errorf("creating %s: %s", job.name, result.Stderr)
			}
			return nil
		})
		if job.name == "admitted" {
			s.awaitField(t, "trainjob/admitted", "{.spec.suspend}", "false")
		}
		s.kubectl(t, "patch", "trainjob", job.name, "--subresource=status", "--type=merge", "-p", `{"status": `+job.status+"}")
		if job.status == complete {
			continue
		}
		stored, err := s.Trainer.TrainerV1alpha1().TrainJobs(s.namespace).Get(t.Context(), job.name, metav1.GetOptions{})
		cluster.Must(t, err)
		s.Apply(t, s.namespace, fmt.Sprintf(jobSetManifest, job.name, stored.UID, job.status == suspended))
		_, err = s.Kube.CoreV1().ConfigMaps(s.namespace).Create(t.Context(), &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Name: job.name + "-runtime-snapshot", OwnerReferences: []metav1.OwnerReference{trainer.ControllerRef(stored)}},
			Data:       map[string]string{"runtime": fmt.Sprintf(runtimeManifest, "torch", "", "torch:pinned")},
		}, metav1.CreateOptions{})
		cluster.Must(t, err)
		s.Apply(t, s.namespace, fmt.Sprintf(usersOwnManifest, job.name, stored.UID))
	}
}
