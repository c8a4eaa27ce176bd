package lifecycle

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

func TestRemovedLabelsAreHarmless(t *testing.T) {
	t.Parallel()
	r := start(t, "mpi", 2)
	pods := r.awaitRunning(2)
	unlabel := fmt.Sprintf(`{"metadata":{"labels":{%q:null}}}`, trainer.JobUIDLabel)
	r.patch(secrets, "job-mpi-ssh-auth", unlabel)
	for name, resource := range map[string]schema.GroupVersionResource{jobName: jobSets, "job-mpi-hostfile": configMaps} {
		r.patch(resource, name, unlabel)
		cluster.Eventually(t, func() error {
			if r.object(resource, name).GetLabels()[trainer.JobUIDLabel] == "" {
				return fmt.Errorf("%s has no label", name)
			}
			return nil
		})
	}
	r.expectUndisturbed(pods)

	r.suspend()
	r.awaitIdle()
	r.resume()
	r.awaitRunning(2)
}

func TestAJobSetWithoutOurAnnotationsIsKept(t *testing.T) {
	t.Parallel()
	r := start(t, "torch", 1)
	pods, before := r.awaitRunning(1), r.object(jobSets, jobName).GetUID()
	r.patch(jobSets, jobName, `{"metadata":{"annotations":null}}`)
	r.settle()
	r.expectUndisturbed(pods)

	r.suspend()
	r.awaitIdle()
	r.resume()
	r.awaitRunning(1)
	if r.object(jobSets, jobName).GetUID() != before {
		t.Error("a plain suspend and resume replaced the JobSet")
	}
}

func TestAJobSetAheadOfItsJobIsLeftRunning(t *testing.T) {
	t.Parallel()
	r := prepare(t, "torch")
	r.submit(jobName, true)
	r.awaitIdle()
	// This is the JobSet of a job that was resumed after the backup was taken.
	r.patch(jobSets, jobName, fmt.Sprintf(`{"metadata":{"annotations":{%q:"9"}},"spec":{"suspend":false}}`, trainer.JobGenerationAnnotation))
	r.awaitCondition("Blocked", "JobSetAhead")
	pod := shared.RunningPods(t, r.namespace, 1)[0]

	r.resume()
	if r.awaitRunning(1)[0].UID != pod.UID {
		t.Error("the pod was replaced")
	}
	r.suspend()
	r.awaitIdle()
}

func TestChildrenChangedByHandArePutBack(t *testing.T) {
	t.Parallel()
	r := start(t, "mpi", 2)
	key := r.object(secrets, "job-mpi-ssh-auth").GetUID()
	r.delete(configMaps, "job-mpi-hostfile", metav1.DeletePropagationBackground)
	r.object(configMaps, "job-mpi-hostfile")
	r.delete(jobSets, jobName, metav1.DeletePropagationBackground)
	r.object(jobSets, jobName)
	r.awaitRunning(2)
	if r.object(secrets, "job-mpi-ssh-auth").GetUID() != key {
		t.Error("the SSH key changed")
	}

	r.suspend()
	r.awaitIdle()
	r.patch(jobSets, jobName, `{"spec":{"suspend":false}}`)
	cluster.Eventually(t, func() error {
		jobSet, err := shared.JobSets.JobsetV1alpha2().JobSets(r.namespace).Get(t.Context(), jobName, metav1.GetOptions{})
		if err == nil && !*jobSet.Spec.Suspend {
			return fmt.Errorf("the JobSet of a suspended job runs, at generation %d", jobSet.Generation)
		}
		return err
	})
}

func TestAHangingWebhookHoldsUpOnlyItsNamespace(t *testing.T) {
	t.Parallel()
	stuck := prepare(t, "torch")
	reached, mended := make(chan struct{}), make(chan struct{})
	reach, mend := sync.OnceFunc(func() { close(reached) }), sync.OnceFunc(func() { close(mended) })
	defer mend()
	client := shared.ServeWebhook(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var review admissionv1.AdmissionReview
		if json.NewDecoder(request.Body).Decode(&review) != nil {
			return
		}
		if *review.Request.DryRun {
			reach()
		} else {
			<-mended
		}
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
		_ = json.NewEncoder(w).Encode(&review)
	}))
	_, err := shared.Kube.AdmissionregistrationV1().ValidatingWebhookConfigurations().Create(t.Context(), &registrationv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: stuck.namespace},
		Webhooks: []registrationv1.ValidatingWebhook{{
			Name: "hangs.example.com", ClientConfig: client, TimeoutSeconds: new(int32(30)),
			AdmissionReviewVersions: []string{"v1"}, SideEffects: new(registrationv1.SideEffectClassNone),
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"kubernetes.io/metadata.name": stuck.namespace}},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Create},
				Rule:       registrationv1.Rule{APIGroups: []string{jobSets.Group}, APIVersions: []string{"*"}, Resources: []string{jobSets.Resource}},
			}},
		}},
	}, metav1.CreateOptions{})
	cluster.Must(t, err)
	cluster.Eventually(t, func() error {
		probe := shared.TryKubectl(t, "apiVersion: jobset.x-k8s.io/v1alpha2\nkind: JobSet\nmetadata: {name: probe}\nspec: {}",
			"-n", stuck.namespace, "create", "--dry-run=server", "--validate=false", "-f-")
		select {
		case <-reached:
			return nil
		default:
			return fmt.Errorf("the webhook is not being called: %s", probe.Stderr)
		}
	})

	// Served in turn, these would take longer than any wait of a test.
	for i := range 200 {
		stuck.submit(fmt.Sprint("sweep-", i), true)
	}
	start(t, "torch", 1)
	cluster.Must(t, shared.Trainer.TrainerV1alpha1().TrainJobs(stuck.namespace).DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
}
