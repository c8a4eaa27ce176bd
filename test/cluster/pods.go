package cluster

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

const podLogConfig = `apiVersion: kwok.x-k8s.io/v1alpha1
kind: Logs
metadata: {namespace: %q, name: %q}
spec:
  logs: [{logsFile: %q}]
`

// RunningPods waits until exactly count pods of a namespace are running, and returns them by name.
func (c *Cluster) RunningPods(t testing.TB, namespace string, count int) []corev1.Pod {
	t.Helper()
	var pods []corev1.Pod
	Eventually(t, func() error {
		list, err := c.Kube.CoreV1().Pods(namespace).List(t.Context(), metav1.ListOptions{})
		if err != nil {
			return err
		}
		pods = slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool {
			return pod.Status.Phase != corev1.PodRunning || pod.DeletionTimestamp != nil
		})
		if len(pods) != count {
			return fmt.Errorf("%d pods are running in %s, want %d", len(pods), namespace, count)
		}
		return nil
	})
	return pods
}

// EndPods ends the pods that now match a label selector. The reason may be empty.
func (c *Cluster) EndPods(t testing.TB, namespace, selector string, exitCode int, reason string) {
	t.Helper()
	pods := c.Kube.CoreV1().Pods(namespace)
	list, err := pods.List(t.Context(), metav1.ListOptions{LabelSelector: selector})
	Must(t, err)
	if len(list.Items) == 0 {
		t.Fatalf("no pod in %s matches %q", namespace, selector)
	}
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"%d",%q:%q}}}`, ExitCodeAnnotation, exitCode, ReasonAnnotation, reason)
	for _, pod := range list.Items {
		// The end of one pod may already have taken the others with it.
		if _, err := pods.Patch(t.Context(), pod.Name, types.MergePatchType, patch, metav1.PatchOptions{}); !apierrors.IsNotFound(err) {
			Must(t, err)
		}
	}
}

// PodToken returns a token such as the kubelet would mount into a pod.
func (c *Cluster) PodToken(t testing.TB, pod *corev1.Pod) string {
	t.Helper()
	token, err := c.BoundToken(t.Context(), pod)
	Must(t, err)
	return token
}

// BoundToken is PodToken outside a test.
func (c *Cluster) BoundToken(ctx context.Context, pod *corev1.Pod) (string, error) {
	token, err := c.Kube.CoreV1().ServiceAccounts(pod.Namespace).CreateToken(ctx, pod.Spec.ServiceAccountName,
		&authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
			BoundObjectRef: &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID},
		}}, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	return token.Status.Token, nil
}

// AppendLog adds lines to what the containers of an existing pod have printed.
func (c *Cluster) AppendLog(t testing.TB, namespace, pod string, lines ...string) {
	t.Helper()
	path := c.Path("pod-logs", namespace+"_"+pod)
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	Must(t, err)
	defer file.Close()
	for _, line := range lines {
		_, err := file.Write(logLine(line))
		Must(t, err)
	}
	objects, err := Decode(fmt.Appendf(nil, podLogConfig, namespace, pod, path))
	Must(t, err)
	logs := schema.GroupVersionResource{Group: "kwok.x-k8s.io", Version: "v1alpha1", Resource: "logs"}
	_, err = c.Dynamic.Resource(logs).Namespace(namespace).Apply(t.Context(), pod, objects[0], forceApply)
	Must(t, err)
	Eventually(t, func() error {
		served, err := c.Kube.CoreV1().Pods(namespace).GetLogs(pod, &corev1.PodLogOptions{}).DoRaw(t.Context())
		if err == nil && bytes.Contains(served, []byte(defaultLogText)) {
			return fmt.Errorf("%s still has the default log", pod)
		}
		return err
	})
}
