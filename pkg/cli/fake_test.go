package cli

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
	"sigs.k8s.io/yaml"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// created is when the fake job was made. The tests run twelve minutes later.
var created = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

func after(seconds int) metav1.Time {
	return metav1.NewTime(created.Add(time.Duration(seconds) * time.Second))
}

// TestMain keeps the tests from finding a cluster that is not theirs.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"KUBECONFIG": os.DevNull, "KUBERNETES_SERVICE_HOST": ""} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// fakeAPI serves the job "llama" in the namespace "default", and what belongs to it.
type fakeAPI struct {
	t       *testing.T
	job     v1alpha1.TrainJob
	pinned  v1alpha1.TrainingRuntime
	jobSet  jobsetv1alpha2.JobSet
	jobs    []batchv1.Job
	pods    []*corev1.Pod
	events  []corev1.Event
	service *corev1.Service
	// workload is YAML. Without one, Kueue is not installed.
	workload  string
	forbidden []string
	// maxName is the longest name that a new job may have, if not 0.
	maxName int

	mu       sync.Mutex
	requests int
	writes   []string
}

func newFakeAPI(t *testing.T) *fakeAPI {
	f := &fakeAPI{t: t}
	f.job = v1alpha1.TrainJob{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.SchemeGroupVersion.String(), Kind: trainer.TrainJobKind},
		ObjectMeta: metav1.ObjectMeta{Name: "llama", Namespace: "default", UID: "job", CreationTimestamp: after(0)},
	}
	f.job.Spec.RuntimeRef.Name = "torch-distributed"
	f.job.Status.StartTime = new(after(0))
	f.jobSet.TypeMeta = metav1.TypeMeta{APIVersion: jobsetv1alpha2.GroupVersion.String(), Kind: "JobSet"}
	f.jobSet.ObjectMeta = childOf("job", "llama")
	return f
}

func childOf(owner types.UID, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, UID: types.UID(name), CreationTimestamp: after(1),
		OwnerReferences: []metav1.OwnerReference{{UID: owner, Controller: new(true)}}}
}

// addStep adds a replicated job with all its pods running, and returns those.
func (f *fakeAPI) addStep(name, role string, replicas, podsEach int) []*corev1.Pod {
	replicated := jobsetv1alpha2.ReplicatedJob{Name: name, Replicas: int32(replicas)}
	replicated.Template.Labels = map[string]string{trainer.StepLabel: role}
	replicated.Template.Spec.Parallelism = new(int32(podsEach))
	f.jobSet.Spec.ReplicatedJobs = append(f.jobSet.Spec.ReplicatedJobs, replicated)
	first := len(f.pods)
	for replica := range replicas {
		job := batchv1.Job{ObjectMeta: childOf(f.jobSet.UID, fmt.Sprintf("llama-%s-%d", name, replica)), Spec: replicated.Template.Spec}
		job.Labels = map[string]string{
			jobsetv1alpha2.JobSetUIDKey:          string(f.jobSet.UID),
			jobsetv1alpha2.ReplicatedJobNameKey:  name,
			jobsetv1alpha2.ReplicatedJobReplicas: strconv.Itoa(replicas),
			jobsetv1alpha2.JobIndexKey:           strconv.Itoa(replica),
		}
		job.Status.Active = int32(podsEach)
		f.jobs = append(f.jobs, job)
		for index := range podsEach {
			pod := &corev1.Pod{ObjectMeta: childOf(job.UID, fmt.Sprintf("%s-%d-abcde", job.Name, index))}
			pod.Labels = job.Labels
			pod.Annotations = map[string]string{batchv1.JobCompletionIndexAnnotation: strconv.Itoa(index)}
			pod.Spec = corev1.PodSpec{NodeName: fmt.Sprintf("gpu-%d", len(f.pods)), Containers: []corev1.Container{{Name: "node"}}}
			pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{
				{Name: "node", Image: "example.com/train:1", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}},
			}}
			f.pods = append(f.pods, pod)
		}
	}
	return f.pods[first:]
}

// set overlays YAML on one of the fake's objects.
func (f *fakeAPI) set(target any, overlay string) {
	f.t.Helper()
	if err := yaml.UnmarshalStrict([]byte(overlay), target); err != nil {
		f.t.Fatal(err)
	}
}

func (f *fakeAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.requests++
	_, target, _ := strings.Cut(r.URL.Path, "/namespaces/default/")
	resource, _, _ := strings.Cut(target, "/")
	if path.Base(target) == "log" && !slices.Contains(f.forbidden, "log") {
		_, _ = fmt.Fprintf(w, "%s from %s\n", created.Format(time.RFC3339Nano), path.Base(path.Dir(target)))
		return
	}
	answer := f.answer(r, resource, target)
	w.Header().Set("Content-Type", "application/json")
	if refusal, ok := answer.(*apierrors.StatusError); ok {
		status := refusal.Status()
		status.APIVersion, status.Kind = "v1", "Status"
		w.WriteHeader(int(status.Code))
		answer = status
	}
	if err := json.NewEncoder(w).Encode(answer); err != nil {
		f.t.Error(err)
	}
}

func (f *fakeAPI) answer(r *http.Request, resource, target string) any {
	if slices.Contains(f.forbidden, resource) || slices.Contains(f.forbidden, path.Base(target)) {
		return apierrors.NewForbidden(schema.GroupResource{Resource: resource}, "", os.ErrPermission)
	}
	body, _ := io.ReadAll(r.Body)
	if r.Method == http.MethodPatch {
		f.writes = append(f.writes, target+" "+string(body))
	}
	switch {
	case r.Method == http.MethodPost:
		return f.create(body)
	case target == "trainjobs/"+f.job.Name:
		return f.job
	case target == "trainjobs/llama/runtime":
		return f.pinned
	case target == "jobsets/llama":
		return f.jobSet
	case target == "services/llama" && f.service != nil:
		return f.service
	case target == "jobs":
		return batchv1.JobList{Items: f.jobs}
	case target == "events":
		return corev1.EventList{Items: f.events}
	case target == "pods":
		var list corev1.PodList
		for _, pod := range f.pods {
			list.Items = append(list.Items, *pod)
		}
		return list
	case resource == "workloads" && f.workload != "":
		item, err := yaml.YAMLToJSON([]byte("apiVersion: kueue.x-k8s.io/v1beta2\nkind: Workload\nmetadata: {name: queued, uid: queued}\n" + f.workload))
		if err != nil {
			f.t.Error(err)
		}
		if target == resource {
			item = fmt.Appendf(nil, `{"apiVersion":"kueue.x-k8s.io/v1beta2","kind":"WorkloadList","items":[%s]}`, item)
		}
		return json.RawMessage(item)
	default:
		return apierrors.NewNotFound(schema.GroupResource{Resource: resource}, path.Base(target))
	}
}

func (f *fakeAPI) create(body []byte) any {
	var job v1alpha1.TrainJob
	if err := json.Unmarshal(body, &job); err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	if f.maxName > 0 && len(job.Name) > f.maxName {
		return apierrors.NewInvalid(trainer.Kind(trainer.TrainJobKind), job.Name, nil)
	}
	f.writes = append(f.writes, job.Name)
	return job
}

func (f *fakeAPI) run(args ...string) result {
	server := httptest.NewServer(f)
	defer server.Close()
	return runPlugin(f.t, append(args, "--server="+server.URL)...)
}

type result struct {
	stdout, stderr string
	code           int
}

func (r result) String() string {
	if r.code == 0 && r.stderr == "" {
		return r.stdout
	}
	return fmt.Sprintf("%s--- exit code %d, stderr:\n%s", r.stdout, r.code, r.stderr)
}

func runPlugin(t *testing.T, args ...string) result {
	var stdout, stderr strings.Builder
	p := newPlugin(&stdout, &stderr)
	p.now = func() time.Time { return after(720).Time }
	code := p.run(t.Context(), args)
	return result{stdout: stdout.String(), stderr: stderr.String(), code: code}
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("output (-want +got):\n%s", diff)
	}
}

// expectGolden compares with testdata/<test name>.txt.
func expectGolden(t *testing.T, got string) {
	t.Helper()
	file := filepath.Join("testdata", strings.ToLower(strings.TrimPrefix(t.Name(), "Test"))+".txt")
	if *update {
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o750), os.WriteFile(file, []byte(got), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, got, string(want))
}
