package render

import (
	"strings"
	"testing"
)

func TestGangHoldsOnlyPodsThatCanStartTogether(t *testing.T) {
	after := func(s step, name, status string) step {
		return s.with("dependsOn: [{name: " + name + ", status: " + status + "}]")
	}
	data, model, side := step{name: "data"}, step{name: "model"}, step{name: "side"}
	for name, tc := range map[string]struct {
		policy, jobSet string
		jobs           []step
		members        string
		pods           int32
	}{
		"a chain before the nodes":   {jobs: []step{data, after(model, "data", "Complete"), after(trainerStep, "model", "Complete")}, members: "node", pods: 3},
		"a server that they await":   {jobs: []step{data, after(trainerStep, "data", "Ready")}, members: "node", pods: 3},
		"a job after the nodes":      {jobs: []step{trainerStep, after(side, "node", "Complete")}, members: "node", pods: 3},
		"a job beside the nodes":     {jobs: []step{data, after(side, "data", "Complete"), after(trainerStep, "data", "Complete")}, members: "side node", pods: 4},
		"a job after that server":    {jobs: []step{data, after(trainerStep, "data", "Ready"), after(side, "data", "Complete")}, members: "node", pods: 3},
		"a job after one beside":     {jobs: []step{trainerStep, data, after(side, "data", "Ready")}, members: "node data", pods: 4},
		"a step before the launcher": {policy: "mpi: {}", jobs: []step{data, workerStep, after(launcherStep, "data", "Complete")}, members: "node", pods: 3},
		"fewer completions":          {jobs: []step{trainerStep, {name: "side", job: "parallelism: 5, completions: 2"}}, members: "node side", pods: 5},
		"in order":                   {jobSet: "startupPolicy: {startupPolicyOrder: InOrder}", jobs: []step{data, trainerStep, side}, members: "node", pods: 3},
		"a launcher that waits":      {policy: "mpi: {}", jobs: []step{workerStep, after(launcherStep, "node", "Ready")}, members: "node", pods: 3},
		"a launcher that does not":   {policy: "mpi: {}", jobs: []step{workerStep, launcherStep}, members: "node launcher", pods: 4},
		"a launcher that is a node":  {policy: "mpi: {runLauncherAsNode: true}", jobs: []step{workerStep, launcherStep}, members: "node launcher", pods: 3},
	} {
		t.Run(name, func(t *testing.T) {
			plan := scenario{runtime: volcanoPolicy + ", mlPolicy: " + flow("numNodes: 3", tc.policy), jobSet: tc.jobSet, jobs: tc.jobs}.render(t)
			var members []string
			for _, job := range plan.JobSet.Spec.ReplicatedJobs {
				if job.Template.Spec.Template.Annotations[volcanoGroupAnnotation] == "job" {
					members = append(members, job.Name)
				}
			}
			expect(t, strings.Join(members, " "), tc.members)
			expect(t, plan.PodGroup.Spec.MinMember, tc.pods)
		})
	}
}

func TestLoneLauncherIsTheGang(t *testing.T) {
	s := mpiScenario("runLauncherAsNode: true", "numNodes: 1, resourcesPerNode: {limits: {cpu: 2}}")
	s.runtime += ", podGroupPolicy: {coscheduling: {scheduleTimeoutSeconds: 0}}"
	expectYAML(t, s.render(t).PodGroup.Spec, "{minMember: 1, minResources: {cpu: 2}, scheduleTimeoutSeconds: 0}")
}

func TestGangResources(t *testing.T) {
	for name, tc := range map[string]struct{ pod, container, want string }{
		"a request below its limit": {container: "resources: {requests: {cpu: 250m}, limits: {cpu: 4, memory: 1Gi}}", want: "{cpu: 500m, memory: 2Gi}"},
		"an init container":         {pod: "initContainers: [{name: i, resources: {limits: {cpu: 3}}}]", container: "resources: {requests: {cpu: 1}}", want: "{cpu: 6}"},
		"a sidecar":                 {pod: "initContainers: [{name: i, restartPolicy: Always, resources: {limits: {cpu: 3}}}]", container: "resources: {requests: {cpu: 1}}", want: "{cpu: 8}"},
		"the whole pod's":           {pod: "resources: {requests: {cpu: 5}, limits: {memory: 1Gi}}", container: "resources: {requests: {cpu: 1}}", want: "{cpu: 10, memory: 2Gi}"},
		"more than an int64":        {container: "resources: {limits: {cpu: '9000000000000000000'}}", want: "{cpu: '18000000000000000000'}"},
	} {
		t.Run(name, func(t *testing.T) {
			plan := scenario{runtime: volcanoPolicy, trainer: "numNodes: 2", jobs: []step{{name: "node", role: "trainer", pod: tc.pod, container: tc.container}}}.render(t)
			expectYAML(t, plan.PodGroup.Spec.MinResources, tc.want)
		})
	}
}

func TestVolcanoKeepsOtherPodsInTheQueue(t *testing.T) {
	plan := scenario{
		runtime:  volcanoPolicy,
		metadata: "annotations: {scheduling.volcano.sh/queue-name: research}",
		jobs:     []step{{name: "data", pod: "priorityClassName: low"}, {name: "node", role: "trainer", fields: "dependsOn: [{name: data, status: Complete}]", pod: "priorityClassName: high"}},
	}.render(t)
	expectYAML(t, plan.JobSet.Spec.ReplicatedJobs[0].Template.Spec.Template.Annotations, "scheduling.volcano.sh/queue-name: research")
	expect(t, plan.PodGroup.Spec.Queue+" "+plan.PodGroup.Spec.PriorityClassName, "research high")
}
