package e2e

import (
	"fmt"
	"testing"
)

const onlySpec = "jsonpath={.spec}"

func runtimeWith(version, name, policies, volume string) string {
	return fmt.Sprintf(`{apiVersion: trainer.kubeflow.org/%s, kind: TrainingRuntime, metadata: {name: %s}, spec: {%s,
  template: {spec: {replicatedJobs: [{name: node, template: {
    metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}},
    spec: {template: {spec: {volumes: [{name: data, %s}], initContainers: [{name: check, image: busybox}], containers: [{name: node, image: busybox}]}}}}}]}}}}`,
		version, name, policies, volume)
}

func labelled(version, kind, name string) string {
	return fmt.Sprintf("{apiVersion: trainer.kubeflow.org/%s, kind: %s, metadata: {name: %s, labels: {a: b}}}", version, kind, name)
}

// An apply must leave what a create of the same manifest would, whatever was applied before.
func TestApplyKeepsAnObjectThatItEmpties(t *testing.T) {
	eachVersionPair(t, func(t *testing.T, namespace, version, other string) {
		const torch = "mlPolicy: {torch: {envInjection: {targets: [{jobName: node, containerNames: [check]}]}}}"
		for i, policies := range [][2]string{
			{torch, "mlPolicy: {torch: {}}"},
			{torch, "mlPolicy: {torch: {envInjection: null}}"},
			{"mlPolicy: {torch: {}}", "mlPolicy: {torch: null, jax: {}}"},
			{"mlPolicy: {flux: {numProcPerNode: 4}}, podGroupPolicy: {coscheduling: {scheduleTimeoutSeconds: 5}}", "mlPolicy: {flux: {}}, podGroupPolicy: {coscheduling: {}}"},
			{"podGroupPolicy: {volcano: {networkTopology: {mode: soft}}}", "podGroupPolicy: {volcano: {}}"},
		} {
			want := applyAs(t, namespace, "one", runtimeWith(version, fmt.Sprint("fresh-", i), policies[1], "emptyDir: {}"), "-o", onlySpec)
			for _, neighbour := range []string{version, other} {
				name := fmt.Sprint(neighbour, "-", i)
				applyAs(t, namespace, "one", runtimeWith(version, name, policies[0], "emptyDir: {medium: Memory}"))
				applyAs(t, namespace, "two", labelled(neighbour, "TrainingRuntime", name))
				if got := applyAs(t, namespace, "one", runtimeWith(version, name, policies[1], "emptyDir: {}"), "-o", onlySpec); got != want {
					t.Errorf("%s, beside a %s manager:\ngot  %s\nwant %s", policies[1], neighbour, got, want)
				}
			}
		}
	})
}

func TestApplyKeepsTheEmptyObjectOfAnotherManager(t *testing.T) {
	eachVersionPair(t, func(t *testing.T, namespace, version, other string) {
		for _, neighbour := range []string{version, other} {
			want := applyAs(t, namespace, "one", runtimeWith(version, neighbour, "podGroupPolicy: {coscheduling: {}}", "emptyDir: {}"), "-o", onlySpec)
			const timeout = "{apiVersion: trainer.kubeflow.org/%s, kind: TrainingRuntime, metadata: {name: %[1]s}, spec: {podGroupPolicy: {coscheduling: {scheduleTimeoutSeconds: 5}}}}"
			applyAs(t, namespace, "two", fmt.Sprintf(timeout, neighbour))
			if got := applyAs(t, namespace, "two", labelled(neighbour, "TrainingRuntime", neighbour), "-o", onlySpec); got != want {
				t.Errorf("beside a %s manager:\ngot  %s\nwant %s", neighbour, got, want)
			}
		}
	})
}

// Templating tools write such values all the time.
func TestApplyingEmptyValuesAgainChangesNothing(t *testing.T) {
	eachVersionPair(t, func(t *testing.T, _, version, other string) {
		for _, spec := range []string{
			podPatch(version, "{tolerations: [], nodeSelector: {}, affinity: null}"),
			podPatch(version, `{volumes: [{name: data, emptyDir: {medium: ""}}], containers: [{name: node, resources: {limits: {}}}]}`),
			"trainer: {args: []}",
			"trainer: {numNodes: 2, resourcesPerNode: {limits: {}}}",
		} {
			namespace, manifest := shared.Namespace(t), versionedJob(version, leftAlone, spec)
			applyAs(t, namespace, "gitops", manifest)
			const stamp = "jsonpath={.metadata.resourceVersion}"
			before := applyAs(t, namespace, "labeller", labelled(other, "TrainJob", "job"), "-o", stamp)
			awaitNextSecond(t)
			if after := applyAs(t, namespace, "gitops", manifest, "-o", stamp); after != before {
				t.Errorf("%s: the second apply changed the job", spec)
			}
		}
	})
}

func TestKueuesEntryKeepsItsDepth(t *testing.T) {
	t.Parallel()
	const (
		entry = "runtimePatches: [{manager: kueue.x-k8s.io/manager, trainingRuntimeSpec: {template: {spec: {%s}}}}]"
		depth = "{.spec.runtimePatches[0].trainingRuntimeSpec.template.spec}"
	)
	namespace := shared.Namespace(t)
	applyAs(t, namespace, "kueue", versionedJob("v1alpha1", leftAlone, "suspend: true", fmt.Sprintf(entry, "replicatedJobs: [{name: node}]")))
	applyAs(t, namespace, "kueue", versionedJob("v1alpha1", leftAlone, "suspend: true", fmt.Sprintf(entry, "")))
	expectJobFields(t, namespace, nestedJobs, depth, "{}")
	shared.Kubectl(t, "-n", namespace, "patch", flatJobs, "job", "-p", `{"spec":{"patches":[{"manager":"kueue.x-k8s.io/manager","metadata":{"labels":{"a":"b"}}}]}}`)
	expectJobFields(t, namespace, nestedJobs, depth, "{}")
}
