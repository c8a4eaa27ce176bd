package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// sdkClient sends what Kubeflow's Python SDK sends: plain JSON to fixed paths,
// with no discovery. It decodes with encoding/json, which fills in no kinds.
type sdkClient struct {
	t    *testing.T
	user *cluster.Client
}

func (s sdkClient) call(method, path, body string, into any) error {
	path, selector, _ := strings.Cut(path, "?labelSelector=")
	request := s.user.Kube.Discovery().RESTClient().Verb(method).AbsPath(path).
		SetHeader("Accept", "application/json").SetHeader("Content-Type", "application/json").Body([]byte(body))
	if selector != "" {
		request.Param("labelSelector", selector)
	}
	answer, err := request.DoRaw(s.t.Context())
	if err != nil {
		return err
	}
	return json.Unmarshal(answer, into)
}

func sdkGet[T any](s sdkClient, path string) (object T) {
	s.t.Helper()
	cluster.Must(s.t, s.call(http.MethodGet, path, "", &object))
	return object
}

const sdkJob = `{
  "apiVersion": "trainer.kubeflow.org/v1alpha1", "kind": "TrainJob",
  "metadata": {"name": "a1b2c3d4e5f6", "labels": {"team": "vision"}, "annotations": {"note": "from a notebook"}},
  "spec": {
    "runtimeRef": {"name": "torch-distributed", "kind": "ClusterTrainingRuntime"},
    "trainer": {
      "command": ["bash", "-c", "read -r -d '' SCRIPT << EOM\ndef train():\n    print(\"é $HOME\")\nEOM\nprintf \"%s\" \"$SCRIPT\" > train.py\ntorchrun train.py"],
      "numNodes": 2,
      "resourcesPerNode": {"requests": {"cpu": 2, "memory": "1Gi"}, "limits": {"cpu": "2", "memory": "1Gi"}}
    },
    "activeDeadlineSeconds": 3600,
    "podTemplateOverrides": []
  }
}`

func TestPythonSDKRequests(t *testing.T) {
	t.Parallel()
	namespace := shared.Namespace(t)
	sdk := sdkClient{t, shared.Editor(t, namespace)}
	const api = "/apis/trainer.kubeflow.org/v1alpha1"
	own, core := api+"/namespaces/"+namespace, "/api/v1/namespaces/"+namespace

	public := sdkGet[corev1.ConfigMap](sdk, "/api/v1/namespaces/kubeflow-system/configmaps/kubeflow-trainer-public")
	if public.Data["kubeflow_trainer_version"] == "" {
		t.Errorf("kubeflow-trainer-public has no version: %v", public.Data)
	}
	for _, resource := range []string{"/trainjobs", "/trainingruntimes"} {
		if items := sdkGet[map[string]json.RawMessage](sdk, own+resource)["items"]; string(items) != "[]" {
			t.Errorf("an empty list of %s has items %s, want []", resource, items)
		}
	}

	// list_runtimes and get_runtime
	var listed []string
	for _, rt := range sdkGet[v1alpha1.ClusterTrainingRuntimeList](sdk, api+"/clustertrainingruntimes").Items {
		sdkWantKind(t, rt.TypeMeta, trainer.ClusterTrainingRuntimeKind)
		if rt.Labels[trainer.FrameworkLabel] != "" {
			listed = append(listed, rt.Name)
			sdkWantUsable(t, rt)
		}
	}
	if !slices.Contains(listed, "torch-distributed") || !slices.Contains(listed, "deepspeed-distributed") {
		t.Errorf("the SDK would list only %v", listed)
	}
	if err := sdk.call(http.MethodGet, own+"/trainingruntimes/torch-distributed", "", new(struct{})); !apierrors.IsNotFound(err) {
		t.Errorf("got %v, want the 404 on which the SDK falls back to the cluster runtime", err)
	}
	rt := sdkGet[v1alpha1.ClusterTrainingRuntime](sdk, api+"/clustertrainingruntimes/torch-distributed")
	copied, err := json.Marshal(v1alpha1.TrainingRuntime{ObjectMeta: metav1.ObjectMeta{Name: "own"}, Spec: rt.Spec})
	cluster.Must(t, err)
	cluster.Must(t, sdk.call(http.MethodPost, own+"/trainingruntimes", string(copied), new(struct{})))
	sdkWantKind(t, sdkGet[v1alpha1.TrainingRuntimeList](sdk, own+"/trainingruntimes").Items[0].TypeMeta, trainer.TrainingRuntimeKind)

	// train, list_jobs and get_job
	var job v1alpha1.TrainJob
	cluster.Must(t, sdk.call(http.MethodPost, own+"/trainjobs", sdkJob, &job))
	jobPath := own + "/trainjobs/" + job.Name
	shared.RunningPods(t, namespace, 2)
	cluster.Eventually(t, func() error {
		job = sdkGet[v1alpha1.TrainJobList](sdk, own+"/trainjobs").Items[0]
		if job.Status.Phase != v1alpha1.TrainJobPhase(trainer.PhaseRunning) {
			return fmt.Errorf("the job is %s", job.Status.Phase)
		}
		return nil
	})
	sdkWantKind(t, job.TypeMeta, trainer.TrainJobKind)
	if len(job.Status.Conditions) > 0 {
		t.Errorf("the SDK reports Running only without conditions, got %v", job.Status.Conditions)
	}
	selector := "jobset.sigs.k8s.io/jobset-name=" + job.Name + ",jobset.sigs.k8s.io/replicatedjob-name in (dataset-initializer,model-initializer,launcher,node)"
	devices := map[string]string{}
	for _, pod := range sdkGet[corev1.PodList](sdk, core+"/pods?labelSelector="+selector).Items {
		for _, variable := range pod.Spec.Containers[0].Env {
			if variable.Name == "PET_NPROC_PER_NODE" {
				devices[pod.Spec.Containers[0].Name+"-"+pod.Labels["batch.kubernetes.io/job-completion-index"]] = variable.Value
			}
		}
	}
	if diff := cmp.Diff(map[string]string{"node-0": "2", "node-1": "2"}, devices); diff != "" {
		t.Errorf("steps and their devices (-want +got):\n%s", diff)
	}

	// wait_for_job_status, get_job_events and delete_job
	shared.EndPods(t, namespace, selector, 0, "")
	cluster.Eventually(t, func() error {
		done := meta.FindStatusCondition(sdkGet[v1alpha1.TrainJob](sdk, jobPath).Status.Conditions, trainer.ConditionComplete)
		if done == nil || done.Status != metav1.ConditionTrue || done.Reason == "" || done.Message == "" || done.LastTransitionTime.IsZero() {
			return fmt.Errorf("got Complete condition %v, want a true one with every field", done)
		}
		return nil
	})
	cluster.Eventually(t, func() error {
		if !slices.ContainsFunc(sdkGet[corev1.EventList](sdk, core+"/events").Items, func(e corev1.Event) bool {
			return e.InvolvedObject.Kind == trainer.TrainJobKind && e.InvolvedObject.Name == job.Name && !e.FirstTimestamp.IsZero()
		}) {
			return fmt.Errorf("no event about %s has a firstTimestamp", job.Name)
		}
		return nil
	})
	cluster.Must(t, sdk.call(http.MethodDelete, jobPath, "", new(struct{})))
	if err := sdk.call(http.MethodGet, jobPath, "", new(struct{})); !apierrors.IsNotFound(err) {
		t.Errorf("got %v after the deletion, want a 404", err)
	}
}

func sdkWantKind(t *testing.T, got metav1.TypeMeta, kind string) {
	t.Helper()
	if want := (metav1.TypeMeta{APIVersion: v1alpha1.SchemeGroupVersion.String(), Kind: kind}); got != want {
		t.Errorf("a list item is %+v, want %+v", got, want)
	}
}

// sdkWantUsable matters because one runtime that the SDK cannot read fails its whole list.
func sdkWantUsable(t *testing.T, rt v1alpha1.ClusterTrainingRuntime) {
	t.Helper()
	for _, job := range rt.Spec.Template.Spec.ReplicatedJobs {
		for _, container := range job.Template.Spec.Template.Spec.Containers {
			if rt.Spec.MLPolicy != nil && job.Template.Labels[trainer.StepLabel] != "" && container.Name == trainer.NodeContainer && container.Image != "" {
				return
			}
		}
	}
	t.Errorf("runtime %s needs mlPolicy and a labelled job whose container node has an image", rt.Name)
}
