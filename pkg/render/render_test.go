package render

import (
	"math"
	"math/rand"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/randfill"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/manifest"
)

const (
	torchPolicy   = "mlPolicy: {torch: {}}"
	fluxPolicy    = "mlPolicy: {flux: {}}"
	volcanoPolicy = "podGroupPolicy: {volcano: {}}"
)

func TestRefusals(t *testing.T) {
	replicated := []step{trainerStep.with("replicas: 2")}
	for want, s := range map[string]scenario{
		"spec.trainer.numNodes: Invalid value: 100001: must be at most 100000":     {trainer: "numNodes: 100001"},
		"must be at most 100000 (this count comes from the runtime)":               {runtime: "mlPolicy: {numNodes: 2147483647}"},
		"Invalid value: 4611686014132420609: must be at most":                      {jobs: []step{{name: "node", role: "trainer", fields: "replicas: 2147483647", job: "parallelism: 2147483647"}}},
		"spec.trainer.numNodes: Invalid value: 3: must be a multiple of 2":         {runtime: "mlPolicy: {jax: {}}", jobs: replicated, trainer: "numNodes: 3"},
		`spec.runtimeRef: Invalid value: "rt": job "node" has 2 replicas, but Tor`: {runtime: torchPolicy, jobs: replicated},
		"but XGBoost allows only 1":                                                {runtime: "mlPolicy: {xgboost: {}}", jobs: replicated},
		"but Flux allows only 1":                                                   {runtime: fluxPolicy, jobs: replicated},
		`job "launcher" has 2 replicas, but MPI`:                                   {runtime: "mlPolicy: {mpi: {}}", jobs: []step{workerStep, launcherStep.with("replicas: 2")}},
		"more nodes need a runtime with both jobs":                                 {runtime: "mlPolicy: {mpi: {runLauncherAsNode: true}}", jobs: []step{launcherStep}, trainer: "numNodes: 2"},
		`spec.trainer.env[1].name: Invalid value: "PET_NNODES": is reserved`:       {runtime: torchPolicy, trainer: "env: [{name: A}, {name: PET_NNODES}]"},
		`"DMLC_TASK_ID": is reserved`:                                              {runtime: "mlPolicy: {xgboost: {}}", trainer: "env: [{name: DMLC_TASK_ID}]"},
		`"PRTE_MCA_plm_ssh_args": is reserved`:                                     mpiScenario("", "env: [{name: PRTE_MCA_plm_ssh_args}]"),
		`"HYDRA_HOST_FILE": is reserved`:                                           mpiScenario("mpiImplementation: MPICH", "env: [{name: HYDRA_HOST_FILE}]"),
		`envInjection names job "gone"`:                                            {runtime: "mlPolicy: {torch: {envInjection: {targets: [{jobName: gone, containerNames: [a]}]}}}"},
		`envInjection names container "gone"`:                                      {runtime: "mlPolicy: {torch: {envInjection: {targets: [{jobName: node, containerNames: [gone]}]}}}"},
		"reserved for Flux":                                                        {runtime: fluxPolicy, jobs: []step{{name: "node", role: "trainer", pod: "initContainers: [{name: flux-installer}]"}}},
		"queue-name is empty":                                                      {runtime: volcanoPolicy, metadata: "annotations: {scheduling.volcano.sh/queue-name: ''}"},
		"spec.runtimePatches[0].trainingRuntimeSpec.template.metadata.annotations": {runtime: volcanoPolicy, spec: "patches: [{manager: a.io/b, metadata: {annotations: {scheduling.volcano.sh/queue-name: ''}}}]"},
		"pods that a PodGroup can count":                                           {runtime: volcanoPolicy, jobs: []step{trainerStep, {name: "many", fields: "replicas: 2", job: "parallelism: 2147483647"}}},
	} {
		t.Run(want, func(t *testing.T) {
			job, rt := s.parse(t)
			if plan, errs := Render(job, rt, Settings{}); plan != nil || len(errs) != 1 || !strings.Contains(errs[0].Error(), want) {
				t.Errorf("got %v", errs)
			}
		})
	}
}

func TestWarnings(t *testing.T) {
	for want, s := range map[string]scenario{
		"is not Indexed":                 {runtime: torchPolicy, jobs: []step{{name: "node", role: "trainer", job: "completionMode: NonIndexed"}}},
		"numProcPerNode: has no effect":  {runtime: "mlPolicy: {jax: {}}", trainer: "numProcPerNode: 2"},
		"gives way to mlPolicy.numNodes": {runtime: torchPolicy, jobs: []step{{name: "node", role: "trainer", job: "parallelism: 4"}}},
		"MPI has no workers":             {runtime: "mlPolicy: {mpi: {}}", jobs: []step{launcherStep}},
		"may go unused":                  {runtime: "mlPolicy: {mpi: {}}", jobs: []step{workerStep, {name: "launcher"}}, trainer: "command: [mpirun]"},
		"group-readable":                 {runtime: "mlPolicy: {mpi: {}}", jobs: []step{workerStep, {name: "launcher", role: "trainer", pod: "securityContext: {fsGroup: 5}"}}},
		"gets the slots of a worker":     {runtime: "mlPolicy: {numNodes: 2, mpi: {runLauncherAsNode: true}}", jobs: []step{{name: "node", container: "resources: {limits: {nvidia.com/gpu: 2}}"}, launcherStep}},
		"uses its node's DNS":            {runtime: torchPolicy, jobs: []step{{name: "node", role: "trainer", pod: "hostNetwork: true"}}},
		"cannot find its rank":           {runtime: fluxPolicy, jobs: []step{{name: "node", role: "trainer", pod: "hostNetwork: true, dnsPolicy: ClusterFirstWithHostNet"}}},
		"the only node is the launcher":  {runtime: "mlPolicy: {numNodes: 1, mpi: {runLauncherAsNode: true}}", jobs: []step{{name: "node", container: "resources: {limits: {nvidia.com/gpu: 2}}"}, launcherStep}},
		"only one pod of job": {
			runtime: torchPolicy, trainer: "numNodes: 2", jobSet: "volumeClaimPolicies: [{templates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOncePod]}}]}]",
			jobs: []step{{name: "node", role: "trainer", container: "volumeMounts: [{name: data, mountPath: /data}]"}},
		},
		"is not split":               {runtime: fluxPolicy, trainer: "command: [python train.py]"},
		"leave 1 of a node's 4 GPUs": {runtime: fluxPolicy, trainer: "numProcPerNode: 3, resourcesPerNode: {limits: {nvidia.com/gpu: 4}}"},
		"valueFrom is ignored":       {runtime: fluxPolicy, trainer: "env: [{name: FLUX_VIEW_IMAGE, valueFrom: {configMapKeyRef: {key: k}}}]"},
		"retries single pods":        {runtime: fluxPolicy, jobs: []step{{name: "node", role: "trainer", job: "backoffLimit: 3"}}, trainer: "numNodes: 2"},
	} {
		t.Run(want, func(t *testing.T) {
			if warnings := s.render(t).Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], want) {
				t.Errorf("got %q", warnings)
			}
		})
	}
}

func TestProgress(t *testing.T) {
	const url = "https://host:6443/apis/trainer.kubeflow.org/v1alpha1/namespaces/team/trainjobs/job/progress"
	for name, tc := range map[string]struct {
		scenario
		want string
	}{
		"by default":      {scenario{}, url},
		"the job's own":   {scenario{trainer: "env: [{name: KUBEFLOW_TRAINER_SERVER_URL, value: mine}]"}, "mine"},
		"not the trainer": {scenario{jobs: []step{workerStep}}, ""},
		"no token":        {scenario{jobs: []step{{name: "node", role: "trainer", pod: "automountServiceAccountToken: false"}}}, ""},
		"token mounted by hand": {scenario{jobs: []step{{
			name: "node", role: "trainer", pod: "automountServiceAccountToken: false", container: "volumeMounts: [{name: t, mountPath: " + serviceAccountDir + "}]",
		}}}, url},
	} {
		t.Run(name, func(t *testing.T) {
			job, rt := tc.parse(t)
			plan, _ := Render(job, rt, Settings{ProgressURL: "https://host:6443/"})
			expect(t, envIn(plan, "node")["KUBEFLOW_TRAINER_SERVER_URL"], tc.want)
		})
	}
}

func TestShippedExamplesAndRuntimes(t *testing.T) {
	runtimes, _ := filepath.Glob("../../artifacts/runtimes/*.yaml")
	examples, _ := filepath.Glob("../../artifacts/examples/*.yaml")
	if len(runtimes) == 0 || len(examples) == 0 {
		t.Fatal("found no runtimes or no examples")
	}
	admit := func(t *testing.T, job *trainer.TrainJob, rt *trainer.Runtime) {
		t.Helper()
		if warnings, errs := AdmitRuntime(rt, nil); len(warnings)+len(errs) > 0 {
			t.Errorf("runtime: %v %v", warnings, errs)
		}
		if _, warnings, errs := AdmitJob(job, nil, rt, Settings{ProgressURL: DefaultProgressURL}); len(warnings)+len(errs) > 0 {
			t.Errorf("job: %v %v", warnings, errs)
		}
	}
	for _, path := range examples {
		t.Run(filepath.Base(path), func(t *testing.T) {
			job, rt := manifest.Read(t, append(slices.Clone(runtimes), path)...)
			admit(t, job, rt)
		})
	}
	for _, path := range runtimes {
		name := strings.TrimSuffix(filepath.Base(path), ".yaml")
		t.Run(name, func(t *testing.T) {
			job, rt := manifest.Parse(t, manifest.Concat(t, path)+
				"apiVersion: trainer.kubeflow.org/v1alpha1\nkind: TrainJob\nmetadata: {name: job}\nspec: {runtimeRef: {name: "+name+"}}")
			admit(t, job, rt)
			// Without these, the Python SDK hides the runtime or fails to list any.
			trainers := jobsOfStep(rt.Spec.Template.Spec.ReplicatedJobs, trainer.TrainerStep)
			if rt.Labels[trainer.FrameworkLabel] == "" || rt.Spec.MLPolicy == nil || len(trainers) != 1 || nodeContainer(trainers[0]).Image == "" {
				t.Error("want a framework label, an mlPolicy, and one trainer job with an image")
			}
		})
	}
}

// Stored objects were checked by other rules, or none, so Render must hold up on anything.
func TestRenderOnArbitraryInput(t *testing.T) {
	pick := func(c randfill.Continue, choices ...string) string { return choices[c.Intn(len(choices))] }
	filler := randfill.New().RandSource(rand.NewSource(1)).NilChance(0.4).NumElements(0, 3).MaxDepth(22).Funcs(
		func(s *string, c randfill.Continue) {
			*s = pick(c, "node", "node", "node", "launcher", "", "$(node)$", "dataset-initializer")
		},
		func(n *int32, c randfill.Continue) {
			*n = []int32{1, 1, 1, 1, 1, 1, 1, 1, 2, 0, -1, math.MaxInt32}[c.Intn(12)]
		},
		func(name *corev1.ResourceName, c randfill.Continue) {
			*name = corev1.ResourceName(pick(c, "cpu", "nvidia.com/gpu", "amd.com/gpu"))
		},
		func(q *resource.Quantity, c randfill.Continue) {
			*q = resource.MustParse(pick(c, "2", "1500m", "-1", "9e999999999", "0e999999999", "9223372036854775807", "123456789012345678901234567890"))
		},
		func(meta *metav1.ObjectMeta, c randfill.Continue) {
			*meta = metav1.ObjectMeta{Name: "job", Labels: map[string]string{trainer.StepLabel: pick(c, "trainer", "trainer", "", "dataset-initializer")}}
		},
	)
	rendered := 0
	for seed := range 500 {
		var job trainer.TrainJob
		var rt trainer.TrainingRuntimeSpec
		filler.Fill(&job)
		filler.Fill(&rt)
		jobBefore, rtBefore := job.DeepCopy(), rt.DeepCopy()
		settings := Settings{ProgressURL: DefaultProgressURL}

		SizeOf(&job, &rt)
		plan, errs := Render(&job, &rt, settings)
		again, errsAgain := Render(&job, &rt, settings)
		if !reflect.DeepEqual(errs, errsAgain) || plan != nil && !reflect.DeepEqual(plan.Objects(), again.Objects()) {
			t.Fatalf("input %d renders differently each time", seed)
		}
		if plan != nil {
			rendered++
			erase(reflect.ValueOf(plan.Objects()))
		}
		if !reflect.DeepEqual(&job, jobBefore) || !reflect.DeepEqual(&rt, rtBefore) {
			t.Fatalf("input %d was changed, or shares memory with its plan", seed)
		}
	}
	if rendered < 100 {
		t.Errorf("only %d inputs rendered", rendered)
	}
}

// erase zeroes all the memory that it can reach.
func erase(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		erase(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			erase(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				erase(v.Field(i))
			}
		}
	case reflect.Map:
		v.Clear()
	default:
		if v.CanSet() {
			v.SetZero()
		}
	}
}

func BenchmarkRender(b *testing.B) {
	job, rt := scenario{
		runtime: torchPolicy,
		trainer: "numNodes: 4, command: [torchrun, train.py], env: [{name: A, value: b}], resourcesPerNode: {limits: {nvidia.com/gpu: 8}}",
		spec:    "patches: [{manager: a.io/b, jobs: [{name: node, pod: {nodeSelector: {pool: a}}}]}]",
	}.parse(b)
	b.Run("Render", func(b *testing.B) {
		for b.Loop() {
			Render(job, rt, Settings{ProgressURL: DefaultProgressURL})
		}
	})
	b.Run("SizeOf", func(b *testing.B) {
		for b.Loop() {
			SizeOf(job, rt)
		}
	})
}
