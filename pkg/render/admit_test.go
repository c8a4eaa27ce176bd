package render_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/validation"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/specimen"
)

var admitSettings = render.Settings{ProgressURL: render.DefaultProgressURL, Paths: validation.PatchPathsFor("v1alpha2")}

// wantVerdict wants no errors if part is empty, and else one that holds part.
func wantVerdict(t *testing.T, errs field.ErrorList, part string) {
	t.Helper()
	if got := fmt.Sprint(errs); (part == "") != (len(errs) == 0) || !strings.Contains(got, part) {
		t.Errorf("got errors %.1000s, want %q", got, part)
	}
}

func pairWith(t *testing.T, variations ...string) specimen.Pair {
	t.Helper()
	parsed := make([]specimen.Variation, len(variations))
	for i, text := range variations {
		parsed[i] = specimen.Parse(t, text)
	}
	return specimen.With(t, parsed...)
}

func TestAdmitVariations(t *testing.T) {
	for i, variation := range specimen.Variations(t) {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Log(variation)
			pair := specimen.With(t, variation)
			warnings, errs := render.AdmitRuntime(pair.Runtime, nil)
			wantVerdict(t, errs, variation.BadRuntime)
			if !strings.Contains(strings.Join(warnings, "\n"), variation.Warning) {
				t.Errorf("got warnings %q, want %q", warnings, variation.Warning)
			}
			if variation.BadRuntime == "" {
				_, _, errs = render.AdmitJob(pair.Job, nil, pair.Runtime, admitSettings)
				wantVerdict(t, errs, variation.BadJob)
			}
		})
	}
}

func TestJobsAreCheckedOnARuntimeThatWasNot(t *testing.T) {
	for _, replicas := range []string{"0", "-1"} {
		pair := pairWith(t, "replicatedJob: {replicas: "+replicas+"}")
		pair.Runtime.Labels = map[string]string{trainer.GroupName + "/webhook-validation": "disabled"}
		_, errs := render.AdmitRuntime(pair.Runtime, nil)
		wantVerdict(t, errs, "")
		_, _, errs = render.AdmitJob(pair.Job, nil, pair.Runtime, admitSettings)
		wantVerdict(t, errs, "replicas: Invalid value: "+replicas+":")
	}
}

func TestHugeVariableDrawsAWarning(t *testing.T) {
	pair := pairWith(t, "trainer: {env: [{name: A, value: "+strings.Repeat("a", 128<<10)+"}]}")
	_, warnings, errs := render.AdmitJob(pair.Job, nil, pair.Runtime, admitSettings)
	wantVerdict(t, errs, "")
	if len(warnings) != 1 || !strings.HasPrefix(warnings[0], "spec.trainer.env[0].value: Linux") {
		t.Errorf("got warnings %q", warnings)
	}
}

func TestAdmitReportsEveryFaultOnce(t *testing.T) {
	pair := pairWith(t, `
metadata: {name: aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeeeee, labels: {a: b c}}
trainer: {numNodes: 0, env: [{name: A=B}, {name: PET_NNODES}], resourcesPerNode: {requests: {nvidia.com/gpu: 1}}}
patch: {tolerations: [{key: a, effect: Sometimes}], containers: [{name: node, volumeMounts: [{name: data, mountPath: /data}]}]}`)
	for version, pod := range map[string]string{
		"v1alpha1": "spec.runtimePatches[0].trainingRuntimeSpec.template.spec.replicatedJobs[0].template.spec.template.spec",
		"v1alpha2": "spec.patches[0].jobs[0].pod",
	} {
		_, _, errs := render.AdmitJob(pair.Job, nil, pair.Runtime, render.Settings{Paths: validation.PatchPathsFor(version)})
		got := map[string]int{}
		for _, err := range errs {
			got[err.Field]++
		}
		want := map[string]int{
			"metadata.name": 1, "metadata.labels": 1, "spec.trainer.numNodes": 1, "spec.trainer.env[0].name": 1, "spec.trainer.env[1].name": 1,
			"spec.trainer.resourcesPerNode.limits[nvidia.com/gpu]": 1, pod + ".tolerations[0].effect": 1, pod + ".containers[0].volumeMounts[0].name": 1,
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", version, diff)
		}
	}
}

func TestAdmitWithoutRuntime(t *testing.T) {
	_, _, errs := render.AdmitJob(pairWith(t, `trainer: {numNodes: 0}`).Job, nil, nil, admitSettings)
	wantVerdict(t, errs, `spec.runtimeRef.name: Invalid value: "plain": TrainingRuntime not found`)
	wantVerdict(t, errs, "spec.trainer.numNodes")
}

func TestAdmitRuntimeLabels(t *testing.T) {
	pair := pairWith(t, `container: {ports: [{containerPort: 0}]}`)
	pair.Runtime.Labels = map[string]string{trainer.SupportLabel: "deprecated", "trainer.kubeflow.org/webhook-validation": "disabled"}
	warnings, errs := render.AdmitRuntime(pair.Runtime, nil)
	wantVerdict(t, errs, "")
	if got := fmt.Sprint(warnings); !strings.Contains(got, "deprecated") || !strings.Contains(got, "containerPort") {
		t.Errorf("got warnings %s, want the deprecation and the port", got)
	}
	_, warnings, errs = render.AdmitJob(pair.Job, nil, pair.Runtime, admitSettings)
	wantVerdict(t, errs, "ports[0].containerPort")
	if !strings.Contains(fmt.Sprint(warnings), "deprecated") {
		t.Errorf("got warnings %q, want the deprecation", warnings)
	}
}

func TestAdmitSizes(t *testing.T) {
	script := strings.Repeat("print(\"loss\", step, loss < best)\n", 1<<20)[:1<<20]
	manyVariables := func(n int) []corev1.EnvVar {
		env := make([]corev1.EnvVar, n)
		for i := range env {
			env[i].Name = fmt.Sprint("V", i)
		}
		return env
	}
	container := func(p specimen.Pair) *corev1.Container {
		return &p.Runtime.Spec.Template.Spec.ReplicatedJobs[0].Template.Spec.Template.Spec.Containers[0]
	}
	for name, tc := range map[string]struct {
		edit func(specimen.Pair)
		want string
	}{
		"a 1 MiB script":    {func(p specimen.Pair) { p.Job.Spec.Trainer.Command = []string{"python", "-c", script} }, ""},
		"one more byte":     {func(p specimen.Pair) { p.Job.Spec.Trainer.Args = []string{script + "x"} }, "spec.trainer.args[0]: Too long"},
		"two scripts":       {func(p specimen.Pair) { p.Job.Spec.Trainer.Args = []string{script, script} }, "spec.trainer.args: Too long: the job is too large"},
		"growth by escapes": {func(p specimen.Pair) { p.Job.Spec.Trainer.Args = []string{strings.Repeat("<", 1<<19)} }, "too large"},
		"one script each": {func(p specimen.Pair) {
			p.Job.Spec.Trainer.Args, container(p).Command = []string{script}, []string{script}
		}, "the JobSet of this job is too large"},
		"growth by managedFields": {func(p specimen.Pair) { container(p).Env = manyVariables(40_000) }, "the JobSet of this job is too large"},
		"many variables":          {func(p specimen.Pair) { p.Job.Spec.Trainer.Env = manyVariables(100_000) }, "spec.trainer.env: Too many"},
		"many faults":             {func(p specimen.Pair) { p.Job.Spec.Trainer.Env = make([]corev1.EnvVar, 100_000) }, "spec.trainer.env: Too many"},
		"a huge name":             {func(p specimen.Pair) { p.Job.Spec.Trainer.Env = []corev1.EnvVar{{Name: script}} }, "spec.trainer.env[0].name"},
		"a huge label":            {func(p specimen.Pair) { p.Job.Labels = map[string]string{script[:1<<19]: script[:1<<19]} }, "metadata.labels"},
	} {
		t.Run(name, func(t *testing.T) {
			pair := pairWith(t, `trainer: {numNodes: 2}`)
			tc.edit(pair)
			_, _, errs := render.AdmitJob(pair.Job, nil, pair.Runtime, admitSettings)
			wantVerdict(t, errs, tc.want)
			if size := len(fmt.Sprint(errs)); size > 16<<10 {
				t.Errorf("the errors take %d bytes", size)
			}
		})
	}
}

func TestAdmitUpdates(t *testing.T) {
	const suspended, running = `spec: {suspend: true}`, `{}`
	for name, tc := range map[string]struct {
		before, after []string
		status        trainer.TrainJobStatus
		want          string
	}{
		"resize while suspended": {before: []string{suspended}, after: []string{suspended, `trainer: {numNodes: 4, numProcPerNode: 2, resourcesPerNode: {limits: {cpu: 2}}}`}},
		"resize while running":   {before: []string{running}, after: []string{`trainer: {numNodes: 4}`}, want: "suspend it first"},
		"resize and suspend":     {before: []string{running}, after: []string{suspended, `trainer: {numProcPerNode: 4}`}, want: "spec.trainer.numProcPerNode: Forbidden"},
		"resize and resume":      {before: []string{suspended}, after: []string{`trainer: {resourcesPerNode: {limits: {cpu: 2}}}`}, want: "spec.trainer.resourcesPerNode: Forbidden"},
		"resize to nothing":      {before: []string{suspended}, after: []string{suspended, `trainer: {numNodes: 0}`}, want: "spec.trainer.numNodes: Invalid"},
		"resize when finished":   {before: []string{suspended}, after: []string{suspended, `trainer: {numNodes: 2}`}, status: finishedStatus, want: "finished"},
		"same quantity":          {before: []string{`trainer: {resourcesPerNode: {limits: {cpu: 0.5}}}`}, after: []string{`trainer: {resourcesPerNode: {limits: {cpu: 500m}}}`}},
		"same zero":              {before: []string{`trainer: {env: [{name: A, value: ""}], args: []}`}, after: []string{`trainer: {env: [{name: A}]}`}},
		"empty objects":          {before: []string{`spec: {trainer: {resourcesPerNode: {}}, initializer: {}}`}, after: []string{running}},
		"add an image":           {before: []string{suspended}, after: []string{suspended, `trainer: {image: other}`}, want: "spec.trainer.image: Invalid value: field is immutable"},
		"add a deadline":         {before: []string{running}, after: []string{`spec: {activeDeadlineSeconds: 5, ttlSecondsAfterFinished: 5}`}},
		"add a bad deadline":     {before: []string{running}, after: []string{`spec: {activeDeadlineSeconds: 0}`}, want: "spec.activeDeadlineSeconds"},
		"move a deadline":        {before: []string{`spec: {activeDeadlineSeconds: 5}`}, after: []string{`spec: {activeDeadlineSeconds: 6}`}, want: "spec.activeDeadlineSeconds"},
		"patch and resume":       {before: []string{suspended}, after: []string{`patch: {nodeSelector: {pool: a}}`}},
		"patch while running":    {before: []string{running}, after: []string{`patch: {nodeSelector: {pool: a}}`}, want: "spec.patches: Forbidden"},
		"patch while active":     {before: []string{suspended}, after: []string{suspended, `patch: {nodeSelector: {pool: a}}`}, status: activeStatus, want: "spec.patches: Forbidden"},
		"patch badly":            {before: []string{suspended}, after: []string{suspended, `patch: {containers: [{name: node, volumeMounts: [{name: a, mountPath: /a}]}]}`}, want: "volumeMounts[0].name"},
		"add volumes whole":      {before: []string{suspended, `patch: {nodeSelector: {pool: a}}`}, after: []string{suspended, `patch: {volumes: [{name: a}]}`}},
		"change volumes":         {before: []string{suspended, `patch: {volumes: [{name: a}]}`}, after: []string{suspended, `patch: {volumes: [{name: b}]}`}, want: "spec.patches[0].jobs[0].pod.volumes"},

		"resume a faulty job": {before: []string{suspended, `trainer: {numNodes: 0}`}, after: []string{`trainer: {numNodes: 0}`}},
		"place a faulty job":  {before: []string{suspended, `trainer: {image: A B}`}, after: []string{`trainer: {image: A B}`, `patch: {nodeSelector: {pool: a}}`}},
		"mend a faulty job":   {before: []string{suspended, `trainer: {numNodes: 0}`}, after: []string{suspended, `trainer: {numNodes: 1}`}},
		"worsen a faulty job": {before: []string{suspended, `trainer: {numNodes: 0}`}, after: []string{suspended, `trainer: {numNodes: -1}`}, want: "spec.trainer.numNodes"},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := pairWith(t, tc.before...), pairWith(t, tc.after...)
			before.Job.Status, after.Job.Status = tc.status, tc.status
			_, _, errs := render.AdmitJob(after.Job, before.Job, before.Runtime, admitSettings)
			wantVerdict(t, errs, tc.want)
		})
	}
}

var (
	activeStatus   = trainer.TrainJobStatus{JobsStatus: []trainer.JobStatus{{Name: "node", Active: 1}}}
	finishedStatus = trainer.TrainJobStatus{Conditions: []metav1.Condition{{Type: trainer.ConditionFailed, Status: metav1.ConditionTrue}}}
)

func TestAdmitRuntimeUpdates(t *testing.T) {
	const faulty = `container: {ports: [{containerPort: 0}]}`
	_, errs := render.AdmitRuntime(pairWith(t, faulty, `container: {image: other}`).Runtime, pairWith(t, faulty).Runtime)
	wantVerdict(t, errs, "")
	_, errs = render.AdmitRuntime(pairWith(t, faulty, `runtime: {mlPolicy: {numNodes: 0}}`).Runtime, pairWith(t, faulty).Runtime)
	wantVerdict(t, errs, "spec.mlPolicy.numNodes")
}

// The other half of this property, that the host accepts what we do, is in test/e2e.
func TestAdmitIsPure(t *testing.T) {
	next, accepted := specimen.Generator(t, 1), 0
	const pairs = 2000
	for range pairs {
		pair := next()
		job, rt := pair.Job.DeepCopy(), pair.Runtime.DeepCopy()
		verdict := func() []any {
			runtimeWarnings, runtimeErrs := render.AdmitRuntime(rt, nil)
			// Render takes stored jobs too, whatever today's rules make of them.
			unchecked, renderErrs := render.Render(job, &rt.Spec, admitSettings)
			plan, warnings, errs := render.AdmitJob(job, nil, rt, admitSettings)
			if len(runtimeErrs)+len(errs) == 0 {
				accepted++
			}
			return []any{runtimeWarnings, runtimeErrs, objectsOf(unchecked), renderErrs, objectsOf(plan), warnings, errs}
		}
		if first, second := verdict(), verdict(); !reflect.DeepEqual(first, second) {
			t.Fatalf("two verdicts differ:\n%v\n%v\n%s", first, second, pair.Text)
		}
		if !reflect.DeepEqual(job, pair.Job) || !reflect.DeepEqual(rt, pair.Runtime) {
			t.Fatalf("admission changed its input:\n%s", pair.Text)
		}
		if _, _, errs := render.AdmitJob(job, pair.Job, rt, admitSettings); len(errs) > 0 {
			t.Fatalf("an update that changes nothing is refused: %v\n%s", errs, pair.Text)
		}
	}
	if share := accepted / 2; share < pairs/5 || share > pairs*4/5 {
		t.Errorf("%d of %d pairs were accepted, so one side is barely tested", share, pairs)
	}
}

func objectsOf(plan *render.Plan) []runtime.Object {
	if plan == nil {
		return nil
	}
	return plan.Objects()
}

func BenchmarkAdmitJob(b *testing.B) {
	pair := specimen.With(b, specimen.Parse(b, `trainer: {numNodes: 4, image: "registry.example.com/train:2", command: [torchrun, train.py], resourcesPerNode: {limits: {nvidia.com/gpu: 8}}}`))
	for b.Loop() {
		render.AdmitJob(pair.Job, nil, pair.Runtime, admitSettings)
	}
}
