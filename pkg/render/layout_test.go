package render

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestPodCounts(t *testing.T) {
	const asNode = "mpi: {runLauncherAsNode: true}"
	sized := step{name: "node", job: "parallelism: 4, completions: 9"}
	for name, tc := range map[string]struct {
		scenario
		nodes int32
		want  string // parallelism/completions of each job
	}{
		"replicas share the nodes":    {scenario{runtime: "mlPolicy: {jax: {}}", jobs: []step{trainerStep.with("replicas: 2")}, trainer: "numNodes: 8"}, 8, "4/4"},
		"no policy and no count":      {scenario{jobs: []step{{name: "node", role: "trainer", fields: "replicas: 2", job: sized.job}}}, 8, "4/9"},
		"no trainer":                  {scenario{runtime: torchPolicy, jobs: []step{sized}, trainer: "numNodes: 2"}, 4, "4/9"},
		"a second trainer":            {scenario{runtime: "mlPolicy: {numNodes: 2}", jobs: []step{trainerStep, {name: "extra", role: "trainer"}}, trainer: "numNodes: 5"}, 5, "5/5 2/2"},
		"the most nodes":              {scenario{runtime: torchPolicy, trainer: "numNodes: 100000"}, 100000, "100000/100000"},
		"the launcher stays at one":   {scenario{runtime: "mlPolicy: {numNodes: 3, mpi: {}}", jobs: []step{sized, {name: "launcher", role: "trainer", job: "parallelism: 2"}}}, 3, "3/3 1/1"},
		"labelled MPI workers":        {scenario{runtime: "mlPolicy: {numNodes: 3, " + asNode + "}", jobs: []step{trainerStep, {name: "launcher"}}}, 3, "2/2 1/1"},
		"unlabelled MPI":              {scenario{runtime: "mlPolicy: {numNodes: 2, " + asNode + "}", jobs: []step{sized, {name: "launcher"}}}, 5, "4/4 1/1"},
		"only the workers give count": {scenario{runtime: "mlPolicy: {mpi: {}}", jobs: []step{sized, launcherStep}}, 4, "4/4 1/1"},
		"nothing gives a count":       {mpiScenario("runLauncherAsNode: true", ""), 1, "0/0 1/1"},
		"a label from a patch": {scenario{
			jobs: []step{workerStep}, trainer: "numNodes: 3",
			spec: "patches: [{manager: a.io/b, jobs: [{name: node, metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}}]}]",
		}, 3, "3/3"},
	} {
		t.Run(name, func(t *testing.T) {
			var counts []string
			for _, job := range tc.render(t).JobSet.Spec.ReplicatedJobs {
				counts = append(counts, fmt.Sprintf("%d/%d", *job.Template.Spec.Parallelism, *job.Template.Spec.Completions))
			}
			expect(t, strings.Join(counts, " "), tc.want)
			expect(t, SizeOf(tc.parse(t)).Nodes, tc.nodes)
		})
	}
}

func TestGPUCounts(t *testing.T) {
	for limits, want := range map[string]int64{
		"cpu: 8, memory: 1Gi, example.com/migration: 3":                               0,
		"nvidia.com/gpu: 0":                                                           0,
		"amd.com/gpu: 4":                                                              4,
		"nvidia.com/gpu.shared: 2":                                                    2,
		"nvidia.com/mig-1g.10gb: 2, nvidia.com/mig-3g.40gb: 1":                        3,
		"nvidia.com/gpu: 2, nvidia.com/gpumem-percentage: 50":                         2,
		"volcano.sh/vgpu-number: 2, volcano.sh/vgpu-memory: 3000":                     2,
		"gpu.intel.com/i915: 1, gpu.intel.com/millicores: 9, gpu.intel.com/tiles: 2":  1,
		"aliyun.com/gpu-mem: 16":                                                      1,
		"nvidia.com/gpu: '9e999999999', amd.com/gpu: '92233720368547758070000000000'": math.MaxInt32,
	} {
		t.Run(limits, func(t *testing.T) {
			expect(t, SizeOf(scenario{trainer: "resourcesPerNode: {limits: {" + limits + "}}"}.parse(t)).GPUsPerNode, want)
		})
	}
}

func TestProcessesFollowTheFinalContainer(t *testing.T) {
	plan := scenario{
		runtime: torchPolicy,
		trainer: "resourcesPerNode: {limits: {cpu: 16}}",
		spec:    "patches: [{manager: a.io/b, jobs: [{name: node, pod: {containers: [{name: node, resources: {requests: {cpu: 4100m}}}]}}]}]",
	}.render(t)
	expect(t, envIn(plan, "node")["PET_NPROC_PER_NODE"], "5")
}

func TestResourceClaimsReachEveryNode(t *testing.T) {
	for policy, onLauncher := range map[string]int{"": 0, "runLauncherAsNode: true": 1} {
		s := mpiScenario(policy, "numNodes: 2, resourceClaimsPerNode: [{name: gpu, resourceClaimTemplateName: new}]")
		s.jobs[0].pod = "resourceClaims: [{name: gpu, resourceClaimName: old}, {name: nic, resourceClaimName: nic}]"
		s.jobs[0].container = "resources: {claims: [{name: nic}]}"
		plan := s.render(t)
		expectYAML(t, podIn(plan, "node").ResourceClaims, "[{name: gpu, resourceClaimTemplateName: new}, {name: nic, resourceClaimName: nic}]")
		expectYAML(t, podIn(plan, "node").Containers[0].Resources.Claims, "[{name: nic}, {name: gpu}]")
		expect(t, len(podIn(plan, "launcher").ResourceClaims), onLauncher)
	}
}

func TestJAXSlicesGetOnlyThePort(t *testing.T) {
	plan := scenario{runtime: "mlPolicy: {numNodes: 4, jax: {}}", jobs: []step{trainerStep.with("replicas: 2")}}.render(t)
	expectYAML(t, podIn(plan, "node").Containers[0], "{name: node, image: img, ports: [{containerPort: 29500, protocol: TCP}]}")
}

func TestRendezvousPortKeepsItsName(t *testing.T) {
	plan := scenario{runtime: torchPolicy, jobs: []step{{name: "node", role: "trainer", container: "ports: [{name: dist, containerPort: 29500}]"}}}.render(t)
	ports := podIn(plan, "node").Containers[0].Ports
	if len(ports) != 1 || ports[0].Name != "dist" {
		t.Errorf("got %v", ports)
	}
}
