package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha2"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

const jobRule = `{apiGroups: [trainer.kubeflow.org], apiVersions: [v1alpha1], operations: [CREATE], resources: [trainjobs]}`

func selectorFor(namespace string) string {
	return "{matchLabels: {kubernetes.io/metadata.name: " + namespace + "}}"
}

// awaitRefusal tries a job, without storing it, until it is refused with the text.
func (s site) awaitRefusal(t *testing.T, namespace, name, text string) {
	t.Helper()
	cluster.Eventually(t, func() error {
		_, err := create(t, s.Client, namespace, suspendedJob(name), metav1.DryRunAll)
		return refusal(err, text)
	})
}

// awaitLabel tries a v1alpha2 job, without storing it, until admission labels it.
func (s site) awaitLabel(t *testing.T, namespace, label string) {
	t.Helper()
	job := &v1alpha2.TrainJob{ObjectMeta: metav1.ObjectMeta{Name: "labelled"}}
	job.Spec.RuntimeRef.Name = "torch-distributed"
	cluster.Eventually(t, func() error {
		got, err := s.Trainer.TrainerV1alpha2().TrainJobs(namespace).Create(t.Context(), job, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if err == nil && got.Labels[label] == "" {
			return fmt.Errorf("no label %s in %v", label, got.Labels)
		}
		return err
	})
}

func (s site) testNamespaceLifecycle(t *testing.T) {
	s.awaitRefusal(t, "absent", "job", `namespaces "absent" not found`)

	namespace := s.Namespace(t)
	held := suspendedJob("held")
	held.Finalizers = []string{"example.com/hold"}
	s.submit(t, namespace, held)
	s.Kubectl(t, "delete", "namespace", namespace, "--wait=false")
	s.awaitRefusal(t, namespace, "late", "is being terminated")
	s.Kubectl(t, "patch", "trainjob", held.Name, "-n", namespace, "--type=merge", "-p", `{"metadata":{"finalizers":null}}`)
	s.Kubectl(t, "wait", "--for=delete", "namespace", namespace, "--timeout=2m")
}

func (s site) testWebhooks(t *testing.T) {
	namespace := s.Namespace(t)
	register := func(kind, rule string, answer func(*admissionv1.AdmissionRequest) admissionv1.AdmissionResponse) {
		address, err := json.Marshal(s.ServeWebhook(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var review admissionv1.AdmissionReview
			if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
			review.Response = new(answer(review.Request))
			review.Response.UID = review.Request.UID
			_ = json.NewEncoder(w).Encode(review)
		})))
		cluster.Must(t, err)
		s.Apply(t, namespace, fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: %s
metadata: {name: %s}
webhooks:
- {name: test.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: %s, namespaceSelector: %s, rules: [%s]}`,
			kind, namespace, address, selectorFor(namespace), rule))
	}

	register("MutatingWebhookConfiguration", jobRule, func(request *admissionv1.AdmissionRequest) admissionv1.AdmissionResponse {
		return admissionv1.AdmissionResponse{
			Allowed: true, PatchType: new(admissionv1.PatchTypeJSONPatch),
			Patch: fmt.Appendf(nil, `[{"op":"add","path":"/metadata/labels","value":{"seen-as-%s":"yes"}}]`, request.Kind.Version),
		}
	})
	s.awaitLabel(t, namespace, "seen-as-v1alpha1")

	var sawStatus atomic.Bool
	const statusRule = `{apiGroups: [trainer.kubeflow.org], apiVersions: [v1alpha1], operations: [UPDATE], resources: [trainjobs/status]}`
	register("ValidatingWebhookConfiguration", jobRule+","+statusRule, func(request *admissionv1.AdmissionRequest) admissionv1.AdmissionResponse {
		if request.SubResource == "status" {
			sawStatus.Store(true)
		}
		return admissionv1.AdmissionResponse{Allowed: request.Name != "unwelcome", Result: &metav1.Status{Message: "not this one"}}
	})
	s.awaitRefusal(t, namespace, "unwelcome", "not this one")
	s.submit(t, namespace, suspendedJob("welcome"))
	cluster.Eventually(t, func() error {
		if !sawStatus.Load() {
			return errors.New("the controller's status write did not reach the webhook")
		}
		return nil
	})
}

func (s site) testValidatingPolicy(t *testing.T) {
	namespace := s.Namespace(t)
	policy := func(name, parameterKind, resources string) string {
		return fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  paramKind: {apiVersion: v1, kind: %[2]s}
  matchConstraints: {namespaceSelector: %[3]s, resourceRules: [%[4]s]}
  validations: [{expression: "object.metadata.name != params.data.banned", message: banned by policy}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny], paramRef: {name: rules, parameterNotFoundAction: Allow}}`,
			name, parameterKind, selectorFor(namespace), resources)
	}
	// The server may not read this policy's parameters, and has no need to.
	s.Apply(t, namespace, policy("unrelated", "Secret", `{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [services]}`))

	// The second round meets parameters whose informer went with the first policy.
	for _, banned := range []string{"one", "two"} {
		s.Apply(t, namespace, "{apiVersion: v1, kind: ConfigMap, metadata: {name: rules}, data: {banned: "+banned+"}}")
		s.Apply(t, namespace, policy("names", "ConfigMap", jobRule))
		s.awaitRefusal(t, namespace, banned, "banned by policy")
		_, err := create(t, s.Client, namespace, suspendedJob("other"), metav1.DryRunAll)
		cluster.Must(t, err)
		s.awaitProbes(t, cluster.Server)

		s.Kubectl(t, "delete", "validatingadmissionpolicy,validatingadmissionpolicybinding", "names")
		cluster.Eventually(t, func() error {
			_, err := create(t, s.Client, namespace, suspendedJob(banned), metav1.DryRunAll)
			return err
		})
	}
}

func (s site) testMutatingPolicy(t *testing.T) {
	namespace := s.Namespace(t)
	s.Apply(t, namespace, fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: team}
spec:
  matchConstraints: {namespaceSelector: %s, resourceRules: [%s]}
  reinvocationPolicy: Never
  mutations:
  - patchType: ApplyConfiguration
    applyConfiguration: {expression: 'Object{metadata: Object.metadata{labels: {"team": "vision"}}}'}
  - patchType: JSONPatch
    jsonPatch: {expression: '[JSONPatch{op: "add", path: "/metadata/labels/seen-as-" + object.apiVersion.split("/")[1], value: object.metadata.labels.team}]'}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: team}
spec: {policyName: team}`, selectorFor(namespace), jobRule))
	s.awaitLabel(t, namespace, "seen-as-v1alpha1")
}

// limit sets a quota and waits until the host has counted what it limits.
func (s site) limit(t *testing.T, namespace, resource string, count int) {
	t.Helper()
	s.Kubectl(t, "create", "quota", "limit", "-n", namespace, fmt.Sprintf("--hard=%s=%d", resource, count))
	s.Kubectl(t, "wait", "quota", "limit", "-n", namespace, "--for=jsonpath={.status.used.*}", "--timeout=2m")
}

func (s site) testQuota(t *testing.T) {
	const resource, allowed = "count/trainjobs.trainer.kubeflow.org", 3
	namespace := s.Namespace(t)
	s.limit(t, namespace, resource, 0)
	s.awaitRefusal(t, namespace, "probe", "exceeded quota")
	s.Kubectl(t, "patch", "quota", "limit", "-n", namespace, "-p", fmt.Sprintf(`{"spec":{"hard":{%q:"%d"}}}`, resource, allowed))
	cluster.Eventually(t, func() error {
		_, err := create(t, s.Client, namespace, suspendedJob("probe"), metav1.DryRunAll)
		return err
	})

	var racers sync.WaitGroup
	for i := range 4 * allowed {
		racers.Go(func() {
			if _, err := create(t, s.Client, namespace, suspendedJob(fmt.Sprint("job-", i))); err != nil && refusal(err, "quota") != nil {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	jobs, err := s.Trainer.TrainerV1alpha1().TrainJobs(namespace).List(t.Context(), metav1.ListOptions{})
	cluster.Must(t, err)
	if len(jobs.Items) != allowed {
		t.Errorf("%d jobs were admitted under a quota of %d", len(jobs.Items), allowed)
	}
}

func (s site) testPriorityAndFairness(t *testing.T) {
	s.Apply(t, "", `
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: sweeper}
spec:
  matchingPrecedence: 500
  priorityLevelConfiguration: {name: workload-low}
  rules:
  - subjects: [{kind: User, user: {name: sweeper}}]
    resourceRules: [{apiGroups: ["*"], resources: ["*"], verbs: ["*"], clusterScope: true}]`)
	uid := s.Kubectl(t, "get", "flowschema", "sweeper", "-o", "jsonpath={.metadata.uid}")
	sweeper, err := s.User("sweeper")
	cluster.Must(t, err)
	client, err := rest.HTTPClientFor(sweeper.Config)
	cluster.Must(t, err)
	url := sweeper.Config.Host + "/apis/" + v1alpha1.SchemeGroupVersion.String() + "/clustertrainingruntimes"
	cluster.Eventually(t, func() error {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		cluster.Must(t, err)
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		// The host and the server each name the schema that they chose.
		if chosen := response.Header.Values("X-Kubernetes-PF-FlowSchema-UID"); len(chosen) != 2 || chosen[0] != uid || chosen[1] != uid {
			return fmt.Errorf("want FlowSchema %s twice, got %v", uid, chosen)
		}
		return nil
	})
}
