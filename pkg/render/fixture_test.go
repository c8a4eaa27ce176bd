package render

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/manifest"
)

// A scenario is a job and its runtime. Each string is the inside of a YAML flow mapping.
type scenario struct {
	runtimeName string
	runtime     string // fields of the runtime's spec, beside the template
	metadata    string // the JobSet's
	jobSet      string // fields of the JobSet's spec, beside the jobs
	jobs        []step
	trainer     string
	spec        string // fields of the v1alpha2 job's spec, beside the trainer
}

// A step is a replicated job.
type step struct {
	name, role                  string
	fields, job, pod, container string
}

var (
	trainerStep  = step{name: "node", role: trainer.TrainerStep}
	launcherStep = step{name: "launcher", role: trainer.TrainerStep}
	workerStep   = step{name: "node"}
)

func (s step) with(fields string) step { s.fields = fields; return s }

func flow(fields ...string) string {
	return "{" + strings.Join(strings.FieldsFunc(strings.Join(fields, "\x00"), func(r rune) bool { return r == 0 }), ", ") + "}"
}

func (s scenario) parse(t testing.TB) (*trainer.TrainJob, *trainer.TrainingRuntimeSpec) {
	t.Helper()
	if s.jobs == nil {
		s.jobs = []step{trainerStep}
	}
	if s.runtimeName == "" {
		s.runtimeName = "rt"
	}
	var jobs []string
	for _, j := range s.jobs {
		pod := flow("containers: ["+flow("name: node, image: img", j.container)+"]", j.pod)
		labels := fmt.Sprintf("metadata: {labels: {%s: '%s'}}", trainer.StepLabel, j.role)
		jobs = append(jobs, flow("name: "+j.name, j.fields, "template: "+flow(labels, "spec: "+flow(j.job, "template: {spec: "+pod+"}"))))
	}
	template := flow("metadata: "+flow(s.metadata), "spec: "+flow(s.jobSet, "replicatedJobs: ["+strings.Join(jobs, ", ")+"]"))
	const document = "apiVersion: trainer.kubeflow.org/v1alpha2\nkind: %s\nmetadata: {name: %s}\nspec: %s\n"
	job, rt := manifest.Parse(t, fmt.Sprintf(document+"---\n"+document,
		"TrainingRuntime", s.runtimeName, flow(s.runtime, "template: "+template),
		"TrainJob", "job", flow("runtimeRef: {name: "+s.runtimeName+"}", "trainer: "+flow(s.trainer), s.spec)))
	return job, &rt.Spec
}

func (s scenario) render(t testing.TB) *Plan {
	t.Helper()
	job, rt := s.parse(t)
	plan, errs := Render(job, rt, Settings{})
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	return plan
}

// mpiScenario has workers, and a launcher that waits for them.
func mpiScenario(policy, trainerFields string) scenario {
	return scenario{
		runtime: "mlPolicy: {mpi: {" + policy + "}}",
		jobs:    []step{workerStep, launcherStep.with("dependsOn: [{name: node, status: Ready}]")},
		trainer: trainerFields,
	}
}

func podIn(plan *Plan, job string) *corev1.PodSpec {
	return podOf(jobNamed(plan.JobSet.Spec.ReplicatedJobs, job))
}

func envIn(plan *Plan, job string) map[string]string {
	env := map[string]string{}
	for _, v := range podIn(plan, job).Containers[0].Env {
		env[v.Name] = v.Value
	}
	return env
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func expectYAML[T any](t *testing.T, got T, want string) {
	t.Helper()
	var wanted T
	if err := yaml.UnmarshalStrict([]byte(want), &wanted); err != nil {
		t.Fatal(err)
	}
	expect(t, got, wanted)
}
