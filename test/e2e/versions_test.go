package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha2"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

const (
	nestedJobs = "trainjobs.v1alpha1.trainer.kubeflow.org"
	flatJobs   = "trainjobs.v1alpha2.trainer.kubeflow.org"

	nestedPodPath = ".trainingRuntimeSpec.template.spec.replicatedJobs[0].template.spec.template.spec"
)

// versionedJob writes the job "job" with the given spec fields, in flow YAML.
func versionedJob(version string, spec ...string) string {
	return "apiVersion: trainer.kubeflow.org/" + version + "\nkind: TrainJob\nmetadata: {name: job}\n" +
		"spec: {runtimeRef: {name: torch-distributed}, " + strings.Join(spec, ", ") + "}\n"
}

// podPatch writes a list of one patch to the pods of step node, as version spells it.
func podPatch(version, pod string) string {
	if version == "v1alpha2" {
		return "patches: [{manager: example.com/team, jobs: [{name: node, pod: " + pod + "}]}]"
	}
	return "runtimePatches: [{manager: example.com/team, trainingRuntimeSpec: {template: {spec: {replicatedJobs: " +
		"[{name: node, template: {spec: {template: {spec: " + pod + "}}}}]}}}}]"
}

// eachVersionPair runs a test in a namespace of its own, with each version first in turn.
func eachVersionPair(t *testing.T, test func(t *testing.T, namespace, first, second string)) {
	t.Parallel()
	for first, second := range map[string]string{"v1alpha1": "v1alpha2", "v1alpha2": "v1alpha1"} {
		t.Run(first, func(t *testing.T) {
			t.Parallel()
			test(t, shared.Namespace(t), first, second)
		})
	}
}

func expectJobFields(t *testing.T, namespace, resource, path, want string) {
	t.Helper()
	if got := shared.Kubectl(t, "-n", namespace, "get", resource, "job", "-o", "jsonpath="+path); got != want {
		t.Errorf("%s: got %s, want %s", path, got, want)
	}
}

func TestWriteInOneVersionAndUseTheOther(t *testing.T) {
	t.Parallel()
	ctx, namespace := t.Context(), shared.Namespace(t)
	nested, flat := shared.Trainer.TrainerV1alpha1().TrainJobs(namespace), shared.Trainer.TrainerV1alpha2().TrainJobs(namespace)
	flatChanges, err := flat.Watch(ctx, metav1.ListOptions{})
	cluster.Must(t, err)
	defer flatChanges.Stop()
	nestedChanges, err := nested.Watch(ctx, metav1.ListOptions{})
	cluster.Must(t, err)
	defer nestedChanges.Stop()

	shared.Apply(t, namespace, versionedJob("v1alpha1", "suspend: true", podPatch("v1alpha1", "{nodeSelector: {pool: a100}}")))
	added := <-flatChanges.ResultChan()
	listed, err := flat.List(ctx, metav1.ListOptions{FieldSelector: "spec.suspend=true"})
	cluster.Must(t, err)
	if added.Type != watch.Added || len(listed.Items) != 1 {
		t.Fatalf("watched %v and listed %d jobs", added, len(listed.Items))
	}
	for _, job := range []*v1alpha2.TrainJob{added.Object.(*v1alpha2.TrainJob), &listed.Items[0]} {
		if got := job.Spec.Patches[0].Jobs[0].Pod.NodeSelector["pool"]; got != "a100" {
			t.Errorf("pool is %q in v1alpha2", got)
		}
	}

	for i, patch := range []struct {
		kind types.PatchType
		body string
	}{
		{types.JSONPatchType, `[{"op": "add", "path": "/spec/patches/0/jobs/0/pod/nodeSelector/zone", "value": "b"}]`},
		{types.StrategicMergePatchType, `{"spec": {"patches": [{"manager": "example.com/team", "jobs": [{"name": "node", "pod": {"nodeSelector": {"rack": "7"}}}]}]}}`},
		{types.MergePatchType, `{"spec": {"trainer": {"numNodes": 3}}}`},
	} {
		if _, err := flat.Patch(ctx, "job", patch.kind, []byte(patch.body), metav1.PatchOptions{}); err != nil {
			t.Fatalf("patch %d: %v", i, err)
		}
	}
	for change := range nestedChanges.ResultChan() {
		if change.Object.(*v1alpha1.TrainJob).Spec.Trainer != nil {
			break
		}
	}
	const selector = `{"pool":"a100","rack":"7","zone":"b"}`
	expectJobFields(t, namespace, "tj", "{.apiVersion} {.spec.runtimePatches[0]"+nestedPodPath+".nodeSelector}", "trainer.kubeflow.org/v1alpha1 "+selector)
}

func TestEmptyWrappersSurviveAnUpdateInTheOtherVersion(t *testing.T) {
	t.Parallel()
	namespace := shared.Namespace(t)
	shared.Apply(t, namespace, versionedJob("v1alpha1", "managedBy: kueue.x-k8s.io/multikueue", `runtimePatches: [
  {manager: kueue.x-k8s.io/manager, trainingRuntimeSpec: {template: {spec: {}}}},
  {manager: example.com/shallow, trainingRuntimeSpec: {}}]`))
	flat := shared.Trainer.TrainerV1alpha2().TrainJobs(namespace)
	job, err := flat.Get(t.Context(), "job", metav1.GetOptions{})
	cluster.Must(t, err)
	updated, err := flat.Update(t.Context(), job, metav1.UpdateOptions{})
	cluster.Must(t, err)
	if updated.ResourceVersion != job.ResourceVersion {
		t.Errorf("writing back what was read changed the job:\n%s", cmp.Diff(job, updated))
	}
	expectJobFields(t, namespace, nestedJobs, "{.spec.runtimePatches[*].trainingRuntimeSpec}", `{"template":{"spec":{}}} {}`)
}

func TestErrorsSpellFieldsAsTheyWereSent(t *testing.T) {
	eachVersionPair(t, func(t *testing.T, namespace, version, _ string) {
		want := map[string]string{
			"v1alpha1": "spec.runtimePatches[0]" + nestedPodPath + ".tolerations[0].effect",
			"v1alpha2": "spec.patches[0].jobs[0].pod.tolerations[0].effect",
		}[version]
		manifest := versionedJob(version, podPatch(version, "{tolerations: [{key: a, effect: Sometimes}]}"))
		if result := shared.TryKubectl(t, manifest, "-n", namespace, "create", "-f", "-"); result.Code == 0 || !strings.Contains(result.Stderr, want) {
			t.Errorf("want a refusal at %s, got: %s", want, result.Stderr)
		}
	})
}

// The webhook adds an entry as Kueue's does, and like Kueue's knows only v1alpha1.
func TestAFlatCreatePassesThroughANestedWebhook(t *testing.T) {
	t.Parallel()
	namespace := shared.Namespace(t)
	endpoint := shared.ServeWebhook(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		review.Response = &admissionv1.AdmissionResponse{
			UID: review.Request.UID, Allowed: true, PatchType: new(admissionv1.PatchTypeJSONPatch),
			Patch: []byte(`[{"op": "add", "path": "/spec/runtimePatches/-",
			  "value": {"manager": "example.com/hook", "trainingRuntimeSpec": {"template": {"spec": {}}}}}]`),
		}
		_ = json.NewEncoder(w).Encode(&review)
	}))
	hooks := shared.Kube.AdmissionregistrationV1().MutatingWebhookConfigurations()
	_, err := hooks.Create(t.Context(), &registrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: namespace},
		Webhooks: []registrationv1.MutatingWebhook{{
			Name: "nested.example.com", ClientConfig: endpoint, AdmissionReviewVersions: []string{"v1"},
			SideEffects: new(registrationv1.SideEffectClassNone), TimeoutSeconds: new(int32(30)),
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"kubernetes.io/metadata.name": namespace}},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Create},
				Rule:       registrationv1.Rule{APIGroups: []string{"trainer.kubeflow.org"}, APIVersions: []string{"v1alpha1"}, Resources: []string{"trainjobs"}},
			}},
		}},
	}, metav1.CreateOptions{})
	cluster.Must(t, err)

	manifest := versionedJob("v1alpha2", "suspend: true", "ttlSecondsAfterFinished: 60", podPatch("v1alpha2", "{nodeSelector: {pool: a100}}"))
	cluster.Eventually(t, func() error {
		result := shared.TryKubectl(t, manifest, "-n", namespace, "create", "--dry-run=server", "-o", "yaml", "-f", "-")
		if !strings.Contains(result.Stdout, "example.com/hook") {
			return fmt.Errorf("the webhook is not called yet: %s", result.Stderr)
		}
		return nil
	})
	shared.Apply(t, namespace, manifest)
	expectJobFields(t, namespace, flatJobs, "{.spec.patches[*].manager} {.spec.patches[0].jobs[0].pod} {.spec.ttlSecondsAfterFinished}",
		`example.com/team example.com/hook {"nodeSelector":{"pool":"a100"}} 60`)
	expectJobFields(t, namespace, nestedJobs, "{.spec.runtimePatches[1].trainingRuntimeSpec}", `{"template":{"spec":{}}}`)
}

func TestExplainReachesContainers(t *testing.T) {
	t.Parallel()
	const inRuntime = "trainingruntime.spec.template.spec.replicatedJobs.template.spec.template.spec.containers.image"
	for version, inJob := range map[string]string{
		"v1alpha1": "trainjob.spec.runtimePatches" + strings.ReplaceAll(nestedPodPath, "[0]", "") + ".containers.env",
		"v1alpha2": "trainjob.spec.patches.jobs.pod.containers.env",
	} {
		for path, want := range map[string]string{inJob: "merged in by name", inRuntime: "Container image name"} {
			for _, format := range []string{"plaintext", "plaintext-openapiv2"} {
				cluster.Eventually(t, func() error {
					result := shared.TryKubectl(t, "", "explain", "--api-version=trainer.kubeflow.org/"+version, "--output="+format, path)
					if !strings.Contains(result.Stdout, want) {
						return fmt.Errorf("explain %s in %s as %s: %s%s", path, version, format, result.Stdout, result.Stderr)
					}
					return nil
				})
			}
		}
	}

	merged, err := shared.Kube.Discovery().OpenAPISchema()
	cluster.Must(t, err)
	for _, definition := range merged.GetDefinitions().GetAdditionalProperties() {
		if strings.Contains(definition.GetName(), "/") {
			t.Errorf("the host's merged OpenAPI has a model named %s", definition.GetName())
		}
	}
}

func TestTheGeneratedClientsWorkFromAnotherModule(t *testing.T) {
	t.Parallel()
	namespace, module := shared.Namespace(t), t.TempDir()
	read := func(path ...string) string {
		content, err := os.ReadFile(filepath.Join(cluster.Root(), filepath.Join(path...)))
		cluster.Must(t, err)
		return string(content)
	}
	// Starting from our own requirements keeps the build off the network.
	const ours = "github.com/trainjob-apiserver/trainjob-apiserver"
	for name, content := range map[string]string{
		"go.mod":  strings.Replace(read("go.mod"), ours, "example.com/client", 1) + "require " + ours + " v0.0.0\nreplace " + ours + " => " + cluster.Root() + "\n",
		"go.sum":  read("go.sum"),
		"main.go": read("test", "e2e", "testdata", "client", "main.go"),
	} {
		cluster.Must(t, os.WriteFile(filepath.Join(module, name), []byte(content), 0o600))
	}
	run := exec.CommandContext(t.Context(), "go", "run", ".", shared.Kubeconfig, namespace)
	run.Dir = module
	output, err := run.CombinedOutput()
	if want := "listed job with 2 nodes; the manager owns 2 nodes\n"; err != nil || !strings.HasSuffix(string(output), want) {
		t.Errorf("got %v and:\n%s\nwant: %s", err, output, want)
	}
}
