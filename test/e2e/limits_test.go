package e2e

import (
	"fmt"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// The size limit leaves room for all that is added on the way to a running pod.
func TestNearlyLargestJobRuns(t *testing.T) {
	t.Parallel()
	namespace := shared.Namespace(t)
	jobs := shared.Trainer.TrainerV1alpha1().TrainJobs(namespace)
	// Escaped, the 1 MiB script takes 1,120 KiB.
	script := strings.Repeat(`print("loss", step, loss, best)`+"\n", 1<<15)
	withPadding := func(kib int) *v1alpha1.TrainJob {
		return &v1alpha1.TrainJob{
			ObjectMeta: metav1.ObjectMeta{Name: "large"},
			Spec: v1alpha1.TrainJobSpec{
				RuntimeRef: v1alpha1.RuntimeRef{Name: "torch-distributed"},
				Trainer:    &v1alpha1.Trainer{Command: []string{"python", "-c", script}, Args: []string{strings.Repeat("x", kib<<10)}},
			},
		}
	}
	_, err := jobs.Create(t.Context(), withPadding(288), metav1.CreateOptions{})
	if !apierrors.IsInvalid(err) || !strings.Contains(err.Error(), "too large to store") || len(err.Error()) > 1000 {
		t.Fatalf("got %.1000v, want a short refusal for size", err)
	}
	_, err = jobs.Create(t.Context(), withPadding(280), metav1.CreateOptions{})
	cluster.Must(t, err)
	if pod := shared.RunningPods(t, namespace, 1)[0]; pod.Spec.Containers[0].Command[2] != script {
		t.Error("the script did not reach the pod intact")
	}
	cluster.Eventually(t, func() error {
		job, err := jobs.Get(t.Context(), "large", metav1.GetOptions{})
		if err == nil && job.Status.Phase != "Running" {
			return fmt.Errorf("the job is not running: %+v", job.Status)
		}
		return err
	})
	// Every later test that lists jobs or pods would pay for this one.
	cluster.Must(t, jobs.Delete(t.Context(), "large", metav1.DeleteOptions{}))
}
