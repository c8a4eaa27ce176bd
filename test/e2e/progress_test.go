package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// startReportingJob runs a one-node job and returns its pod.
func startReportingJob(t *testing.T, namespace, name string) *corev1.Pod {
	t.Helper()
	shared.Apply(t, namespace, `{apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainJob, metadata: {name: `+name+`},
  spec: {runtimeRef: {name: torch-distributed}}}`)
	var pod *corev1.Pod
	cluster.Eventually(t, func() error {
		pods, err := shared.Kube.CoreV1().Pods(namespace).List(t.Context(), metav1.ListOptions{LabelSelector: "jobset.sigs.k8s.io/jobset-name=" + name})
		if err != nil || len(pods.Items) == 0 {
			return fmt.Errorf("no pod yet: %w", err)
		}
		pod = &pods.Items[0]
		return nil
	})
	return pod
}

func reporterWith(t *testing.T, name, token string) *cluster.Client {
	t.Helper()
	client, err := shared.WithToken(name, token)
	cluster.Must(t, err)
	return client
}

func reporterIn(t *testing.T, pod *corev1.Pod) *cluster.Client {
	t.Helper()
	return reporterWith(t, string(pod.UID), shared.PodToken(t, pod))
}

func postProgress(ctx context.Context, as *cluster.Client, version, namespace, job, body string) (code int) {
	as.Kube.Discovery().RESTClient().Post().
		AbsPath("/apis/trainer.kubeflow.org", version, "namespaces", namespace, "trainjobs", job, "progress").
		SetHeader("Content-Type", "application/json").Body([]byte(body)).Do(ctx).StatusCode(&code)
	return code
}

func progressBody(percent int, rest string) string {
	return fmt.Sprintf(`{"trainerStatus": {"lastUpdatedTime": "2027-01-02T03:04:05.678+00:00", "progressPercentage": %d%s}}`, percent, rest)
}

func TestProgressFromPython(t *testing.T) {
	t.Parallel()
	namespace := shared.Namespace(t)
	pod := startReportingJob(t, namespace, "train")

	// The two files stand in for those that the kubelet mounts.
	tokenFile := filepath.Join(t.TempDir(), "token")
	cluster.Must(t, os.WriteFile(tokenFile, []byte(shared.PodToken(t, pod)), 0o600))
	mounted := strings.NewReplacer(
		"/var/run/secrets/kubernetes.io/serviceaccount/token", tokenFile,
		"/var/run/secrets/kubernetes.io/serviceaccount/ca.crt", shared.CAFile())
	python := exec.CommandContext(t.Context(), "python3", filepath.Join(cluster.Root(), "artifacts", "examples", "progress.py"))
	python.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
	for _, variable := range pod.Spec.Containers[0].Env {
		if strings.HasPrefix(variable.Name, "KUBEFLOW_TRAINER_SERVER_") {
			python.Env = append(python.Env, variable.Name+"="+mounted.Replace(variable.Value))
		}
	}
	if output, err := python.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	got := shared.Kubectl(t, "-n", namespace, "get", "tj", "train", "-o",
		"jsonpath={.status.trainerStatus.progressPercentage} {.status.trainerStatus.estimatedRemainingSeconds} {.status.trainerStatus.metrics}")
	if want := `42 3600 [{"name":"loss","value":"0.25"}]`; got != want {
		t.Errorf("stored %s, want %s", got, want)
	}

	cluster.Must(t, os.WriteFile(tokenFile, []byte("expired"), 0o600))
	refused := exec.CommandContext(t.Context(), python.Path, python.Args[1:]...)
	refused.Env = python.Env
	if output, err := refused.CombinedOutput(); err != nil || !strings.Contains(string(output), "progress not reported") {
		t.Errorf("a refused report must warn and go on: %v\n%s", err, output)
	}
}

func TestProgressIsTakenOnlyFromTheJobsOwnPods(t *testing.T) {
	t.Parallel()
	namespace, elsewhere := shared.Namespace(t), shared.Namespace(t)
	own := startReportingJob(t, namespace, "train")
	lookalike, err := shared.Kube.CoreV1().Pods(namespace).Create(t.Context(), &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "lookalike", Labels: map[string]string{"jobset.sigs.k8s.io/jobset-name": "train"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "node", Image: "busybox"}}},
	}, metav1.CreateOptions{})
	cluster.Must(t, err)
	unbound, err := shared.ServiceAccount(t.Context(), namespace, "default")
	cluster.Must(t, err)

	for who, client := range map[string]*cluster.Client{
		"another job's pod":              reporterIn(t, startReportingJob(t, namespace, "other")),
		"a namesake's pod elsewhere":     reporterIn(t, startReportingJob(t, elsewhere, "train")),
		"a pod with only the same label": reporterIn(t, lookalike),
		"a token bound to no pod":        unbound,
		"an administrator":               shared.Client,
	} {
		if code := postProgress(t.Context(), client, "v1alpha1", namespace, "train", progressBody(1, "")); code != http.StatusForbidden {
			t.Errorf("%s got %d, want 403", who, code)
		}
	}
	if stored := shared.Kubectl(t, "-n", namespace, "get", "tj", "train", "-o", "jsonpath={.status.trainerStatus}"); stored != "" {
		t.Errorf("a refused report was stored: %s", stored)
	}

	pod := reporterIn(t, own)
	for _, tc := range []struct {
		version, job, body string
		want               int
	}{
		{"v1alpha1", "train", progressBody(1, ""), http.StatusOK},
		{"v1alpha2", "train", `{"spec": {"suspend": true}, "status": {"phase": "Failed"}, ` + progressBody(2, `, "unknown": 1`)[1:], http.StatusOK},
		{"v1alpha1", "train", `{}`, http.StatusOK},
		{"v1alpha1", "missing", progressBody(3, ""), http.StatusNotFound},
		{"v1alpha1", "train", progressBody(101, ""), http.StatusUnprocessableEntity},
		{"v1alpha1", "train", `{"trainerStatus": {"progressPercentage": 3}}`, http.StatusUnprocessableEntity},
		{"v1alpha1", "train", progressBody(3, "") + "{}", http.StatusUnprocessableEntity},
		{"v1alpha1", "train", progressBody(3, strings.Repeat(" ", 1<<16)), http.StatusRequestEntityTooLarge},
	} {
		if code := postProgress(t.Context(), pod, tc.version, namespace, tc.job, tc.body); code != tc.want {
			t.Errorf("%s %s %.100s: got %d, want %d", tc.version, tc.job, tc.body, code, tc.want)
		}
	}
	got := shared.Kubectl(t, "-n", namespace, "get", "tj", "train", "-o",
		"jsonpath={.status.trainerStatus.progressPercentage} {.spec.suspend} {.metadata.generation} {.status.completionTime}")
	if diff := cmp.Diff("2 false 1 ", got); diff != "" {
		t.Errorf("percentage, suspend, generation and completion (-want +got):\n%s", diff)
	}
}

func TestAProgressFloodEndsOnItsLastReport(t *testing.T) {
	t.Parallel()
	namespace := shared.Namespace(t)
	pod := reporterIn(t, startReportingJob(t, namespace, "train"))
	ctx, cancel := context.WithTimeout(t.Context(), cluster.Patience)
	defer cancel()
	changes, err := shared.Trainer.TrainerV1alpha1().TrainJobs(namespace).Watch(ctx, metav1.ListOptions{})
	cluster.Must(t, err)
	defer changes.Stop()

	const reports = 300
	for step := 1; step <= reports; step++ {
		body := progressBody(50, fmt.Sprintf(`, "estimatedRemainingSeconds": %d`, reports-step))
		if code := postProgress(ctx, pod, "v1alpha1", namespace, "train", body); code != http.StatusOK {
			t.Fatalf("report %d got %d", step, code)
		}
	}

	writes := 0
	for change := range changes.ResultChan() {
		if change.Type == watch.Error {
			t.Fatal(change.Object)
		}
		writes++
		if status := change.Object.(*v1alpha1.TrainJob).Status.TrainerStatus; status != nil && *status.EstimatedRemainingSeconds == 0 {
			// Even at one report a second, the watch would have ended before so many.
			if writes >= reports*2/3 {
				t.Errorf("%d reports caused %d writes", reports, writes)
			}
			return
		}
	}
	t.Fatal("the last report was never stored")
}
