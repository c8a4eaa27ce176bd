package lifecycle

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

func TestANameIsNotOwnership(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		runtime       string
		resource      schema.GroupVersionResource
		kind, name    string
		content       string
		podsWhenFreed int
	}{
		{"mpi", secrets, "Secret", "job-mpi-ssh-auth", "stringData: {password: private}", 2},
		{"mpi", configMaps, "ConfigMap", "job-mpi-hostfile", "data: {hostfile: theirs}", 2},
		{"claims", claims, "PersistentVolumeClaim", "checkpoints-job", "spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}", 0},
		{"torch", jobSets, "JobSet", jobName, "spec: {managedBy: example.com/nobody}", 1},
	} {
		t.Run(test.kind, func(t *testing.T) {
			t.Parallel()
			r := prepare(t, test.runtime)
			shared.Apply(t, r.namespace, fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s\n",
				test.resource.GroupVersion(), test.kind, test.name, test.content))
			before := r.object(test.resource, test.name)

			r.submit(jobName, false)
			if message := r.awaitCondition("Blocked", "NameConflict").Message; !strings.Contains(message, test.kind+` "`+test.name) {
				t.Errorf("%q does not name the %s", message, test.kind)
			}
			r.awaitEvents("TrainJobResourcesCreationFailed")
			if r.object(test.resource, test.name).GetResourceVersion() != before.GetResourceVersion() {
				t.Errorf("the %s was changed", test.kind)
			}
			if requests := r.hostRequests(); slices.Contains(requests, "get secrets") || slices.Contains(requests, "list secrets") {
				t.Errorf("the server read Secrets: %q", requests)
			}
			if test.resource != jobSets {
				cluster.Must(t, r.absent(jobSets, jobName))
			}

			r.delete(test.resource, test.name, metav1.DeletePropagationBackground)
			if r.object(jobSets, jobName); test.podsWhenFreed > 0 {
				r.awaitRunning(test.podsWhenFreed)
			}
		})
	}
}

func TestDeleteAndCreateUnderTheSameName(t *testing.T) {
	t.Parallel()
	r := start(t, "mpi", 2)
	oldPods, oldKey := r.awaitRunning(2), r.object(secrets, "job-mpi-ssh-auth")

	r.delete(trainJobs, jobName, metav1.DeletePropagationBackground)
	r.submit(jobName, false)
	if pods := r.awaitRunning(2); pods[0].UID == oldPods[0].UID || pods[1].UID == oldPods[1].UID {
		t.Error("the old pods still run")
	}
	if r.object(secrets, oldKey.GetName()).GetUID() == oldKey.GetUID() {
		t.Error("the new job uses the old job's key")
	}
	jobSet := r.object(jobSets, jobName)
	cluster.Eventually(t, func() error {
		service, err := shared.Kube.CoreV1().Services(r.namespace).Get(t.Context(), jobName, metav1.GetOptions{})
		if err == nil && !metav1.IsControlledBy(service, jobSet) {
			return fmt.Errorf("the Service belongs to %v", service.OwnerReferences)
		}
		return err
	})
}

func TestForegroundDeletion(t *testing.T) {
	t.Parallel()
	r := start(t, "mpi", 2)
	r.delete(trainJobs, jobName, metav1.DeletePropagationForeground)
	r.awaitGone(trainJobs, jobName)
	cluster.Must(t, r.absent(jobSets, jobName))
	cluster.Must(t, r.absent(configMaps, "job-mpi-hostfile"))
	cluster.Must(t, r.absent(secrets, "job-mpi-ssh-auth"))
}

func TestOrphanDeletion(t *testing.T) {
	t.Parallel()
	r := start(t, "mpi", 2)
	pods := r.awaitRunning(2)
	r.delete(trainJobs, jobName, metav1.DeletePropagationOrphan)
	r.awaitGone(trainJobs, jobName)

	// The orphans keep their label, which gives a successor no right to them.
	r.submit(jobName, true)
	r.awaitCondition("Blocked", "NameConflict")
	r.expectUndisturbed(pods)
}
