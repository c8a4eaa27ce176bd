package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const ownRuntime = `
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata: {name: own}
spec:
  template:
    spec:
      replicatedJobs:
      - {name: node, template: {spec: {template: {spec: {containers: [{name: node, image: busybox}]}}}}}
`

func TestRestartsKeepEveryObject(t *testing.T) {
	c := Start(t, Options{})
	namespace := c.Namespace(t)
	job, err := os.ReadFile(filepath.Join(Root(), "artifacts", "examples", "torch.yaml"))
	Must(t, err)
	c.Apply(t, namespace, string(job)+"---"+ownRuntime)
	c.Kubectl(t, "delete", "clustertrainingruntime", "deepspeed-distributed")
	pods := c.RunningPods(t, namespace, 2)
	c.Kubectl(t, "wait", "--namespace="+namespace, "trainjob", "--all", "--for=jsonpath={.status.jobsStatus[0].ready}=1", "--timeout=2m")

	objects := func() string {
		return c.Kubectl(t, "get", "--namespace="+namespace, "training", "--show-managed-fields", "--output=yaml") +
			c.Kubectl(t, "get", "--namespace="+namespace, "jobsets,jobs,pods", "--output=custom-columns=:.metadata.name,:.metadata.uid,:.status.phase")
	}
	want := objects()
	upAfter := func(what string) {
		t.Helper()
		Must(t, c.Up(t.Context()))
		if diff := cmp.Diff(want, objects()); diff != "" {
			t.Fatalf("objects changed after %s (-before +after):\n%s", what, diff)
		}
	}

	host := c.PID(Host)
	Must(t, c.Kill(Server))
	upAfter("killing the server")
	if c.PID(Host) != host {
		t.Error("Up restarted a host that was running")
	}
	Must(t, c.Down())
	if left := c.Processes(); len(left) > 0 {
		t.Errorf("Down left %v", left)
	}
	upAfter("Down")

	// The revived nodes still serve logs and end pods.
	first := pods[0].Name
	if log := c.Kubectl(t, "logs", "--namespace="+namespace, first); strings.TrimSpace(log) != defaultLogText {
		t.Errorf("got the log %q", log)
	}
	c.Kubectl(t, "run", "doomed", "--namespace="+namespace, "--image=busybox", "--annotations="+ExitCodeAnnotation+"=137",
		"--annotations="+ReasonAnnotation+"=OOMKilled", "--annotations="+RunForAnnotation+"=1s")
	Eventually(t, func() error {
		pod, err := c.Kube.CoreV1().Pods(namespace).Get(t.Context(), "doomed", metav1.GetOptions{})
		if err != nil || pod.Status.Phase != corev1.PodFailed {
			return fmt.Errorf("the pod is %s: %w", pod.Status.Phase, err)
		}
		if end := pod.Status.ContainerStatuses[0].State.Terminated; end.ExitCode != 137 || end.Reason != "OOMKilled" {
			t.Errorf("the pod ended with %+v", end)
		}
		return nil
	})
}
