package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// No controller writes to such a job, so its resourceVersion moves only when a test moves it.
const leftAlone = "managedBy: kueue.x-k8s.io/multikueue"

func tryApplyAs(t *testing.T, namespace, manager, manifest string, flags ...string) cluster.Result {
	t.Helper()
	return shared.TryKubectl(t, manifest, append([]string{"-n", namespace, "apply", "--server-side", "--field-manager", manager, "-f", "-"}, flags...)...)
}

func applyAs(t *testing.T, namespace, manager, manifest string, flags ...string) string {
	t.Helper()
	result := tryApplyAs(t, namespace, manager, manifest, flags...)
	if result.Code != 0 {
		t.Fatalf("%s applying\n%s\n%s", manager, manifest, result.Stderr)
	}
	return result.Stdout
}

// awaitNextSecond lets a new stamp show: times are whole seconds.
func awaitNextSecond(t *testing.T) {
	t.Helper()
	began := metav1.Now().Unix()
	cluster.Eventually(t, func() error {
		if metav1.Now().Unix() == began {
			return errors.New("still the same second")
		}
		return nil
	})
}

func TestManagersConflictAcrossVersions(t *testing.T) {
	eachVersionPair(t, func(t *testing.T, namespace, first, second string) {
		applyAs(t, namespace, "one", versionedJob(first, "suspend: true", podPatch(first, "{nodeSelector: {pool: a}, tolerations: [{key: a}]}")))
		for field, pod := range map[string]string{"nodeSelector.pool": "{nodeSelector: {pool: b}}", "tolerations": "{tolerations: [{key: b}]}"} {
			result := tryApplyAs(t, namespace, "two", versionedJob(second, podPatch(second, pod)))
			if !strings.Contains(result.Stderr, `conflict with "one"`) || !strings.Contains(result.Stderr, field) {
				t.Errorf("want a conflict on %s, got: %s", field, result.Stderr)
			}
		}
		applyAs(t, namespace, "two", versionedJob(second, podPatch(second, "{nodeSelector: {pool: b, zone: z}}")), "--force-conflicts")
		expectJobFields(t, namespace, flatJobs, "{.spec.patches[0].jobs[0].pod}", `{"nodeSelector":{"pool":"b","zone":"z"},"tolerations":[{"key":"a"}]}`)
	})
}

func TestAFieldGoesWhenItsManagerDropsIt(t *testing.T) {
	eachVersionPair(t, func(t *testing.T, namespace, first, second string) {
		applyAs(t, namespace, "one", versionedJob(first, leftAlone, "suspend: true", "ttlSecondsAfterFinished: 9",
			podPatch(first, "{nodeSelector: {pool: a, rack: r}, schedulingGates: [{name: example.com/a}]}")))
		applyAs(t, namespace, "two", versionedJob(second, podPatch(second, "{nodeSelector: {zone: z}, schedulingGates: [{name: example.com/b}]}")))

		applyAs(t, namespace, "one", versionedJob(second, leftAlone, "suspend: true", podPatch(second, "{nodeSelector: {pool: a}}")))
		expectJobFields(t, namespace, flatJobs, "{.spec.ttlSecondsAfterFinished}{.spec.patches[0].jobs[0].pod}",
			`{"nodeSelector":{"pool":"a","zone":"z"},"schedulingGates":[{"name":"example.com/b"}]}`)

		applyAs(t, namespace, "two", versionedJob(first))
		expectJobFields(t, namespace, flatJobs, "{.spec.patches[0].jobs[0].pod}", `{"nodeSelector":{"pool":"a"}}`)

		applyAs(t, namespace, "one", versionedJob(second, leftAlone))
		expectJobFields(t, namespace, flatJobs, "{.spec.suspend}{.spec.patches}", "false")
	})
}

func TestADroppedRuntimeFieldReturnsToItsDefault(t *testing.T) {
	eachVersionPair(t, func(t *testing.T, namespace, first, second string) {
		head := "apiVersion: trainer.kubeflow.org/%s\nkind: TrainingRuntime\n"
		runtime := head + `metadata: {name: job}
spec:
  podGroupPolicy: {coscheduling: {%s}}
  template: {spec: {replicatedJobs: [{name: node, %s
    template: {spec: {template: {spec: {containers: [{name: node, image: busybox, ports: [{containerPort: 80}]}]}}}}}]}}`
		applyAs(t, namespace, "one", fmt.Sprintf(runtime, first, "scheduleTimeoutSeconds: 5", "replicas: 2,"))
		applyAs(t, namespace, "two", fmt.Sprintf(head+"metadata: {name: job, labels: {a: b}}", second))
		dropped := fmt.Sprintf(runtime, first, "", "")
		version := applyAs(t, namespace, "one", dropped, "-o", "jsonpath={.metadata.resourceVersion}")
		applyAs(t, namespace, "one", dropped)
		expectJobFields(t, namespace, "trainingruntime",
			"{.spec.podGroupPolicy.coscheduling.scheduleTimeoutSeconds} {.spec.template.spec.replicatedJobs[0].replicas} {.metadata.resourceVersion}", "60 1 "+version)

		if result := tryApplyAs(t, namespace, "one", fmt.Sprintf(runtime, second, "", "replicas: 0,")); !strings.Contains(result.Stderr, "replicas: Invalid value: 0") {
			t.Errorf("want replicas: 0 refused, got: %s", result.Stderr)
		}
	})
}

func TestStatusIsNeverOwnedThroughTheMainResource(t *testing.T) {
	eachVersionPair(t, func(t *testing.T, namespace, first, second string) {
		const status = "status: {jobsStatus: [{name: node, ready: %d, succeeded: 0, failed: 0, active: 1, suspended: 0}]}"
		applyAs(t, namespace, "main", versionedJob(first, leftAlone)+fmt.Sprintf(status, 0))
		applyAs(t, namespace, "status", versionedJob(second, "suspend: true")+fmt.Sprintf(status, 1), "--subresource=status")
		applyAs(t, namespace, "main", versionedJob(first, leftAlone)+fmt.Sprintf(status, 0))

		job, err := shared.Trainer.TrainerV1alpha1().TrainJobs(namespace).Get(t.Context(), "job", metav1.GetOptions{})
		cluster.Must(t, err)
		if *job.Spec.Suspend || job.Status.JobsStatus[0].Ready != 1 || len(job.ManagedFields) != 2 {
			t.Errorf("one resource wrote the other's part: %+v", job)
		}
		for _, entry := range job.ManagedFields {
			foreign := map[string]string{"main": `"f:status"`, "status": `"f:spec"`}[entry.Manager]
			if fields := entry.FieldsV1.GetRawString(); strings.Contains(fields, foreign) {
				t.Errorf("%s owns %s", entry.Manager, fields)
			}
		}
	})
}

func TestApplyingAgainChangesNothing(t *testing.T) {
	eachVersionPair(t, func(t *testing.T, namespace, version, other string) {
		pod := `{nodeSelector: {pool: a}, volumes: [{name: data, emptyDir: {}}], tolerations: [{key: a, value: ""}],
  containers: [{name: node, volumeMounts: [{name: data, mountPath: /data, readOnly: false}]}]}`
		manifest := versionedJob(version, leftAlone, podPatch(version, pod),
			`trainer: {env: [{name: EMPTY, value: ""}], resourcesPerNode: {limits: {cpu: 0.5, memory: 1024Mi, nvidia.com/gpu: 1}}}`)
		whole := []string{"-o", "yaml", "--show-managed-fields"}
		applyAs(t, namespace, "gitops", manifest)
		applyAs(t, namespace, "labeller", "{apiVersion: trainer.kubeflow.org/"+other+", kind: TrainJob, metadata: {name: job, labels: {a: b}}}")
		before := shared.Kubectl(t, append([]string{"-n", namespace, "get", "trainjobs." + version + ".trainer.kubeflow.org", "job"}, whole...)...)

		awaitNextSecond(t)
		if after := applyAs(t, namespace, "gitops", manifest, whole...); after != before {
			t.Errorf("the second apply changed the job:\n%s", cmp.Diff(before, after))
		}
		if result := shared.TryKubectl(t, manifest, "-n", namespace, "diff", "--server-side", "--field-manager=gitops", "-f", "-"); result.Code != 0 {
			t.Errorf("diff finds drift:\n%s%s", result.Stdout, result.Stderr)
		}
	})
}

func TestClientSideApplyDiffAndEdit(t *testing.T) {
	eachVersionPair(t, func(t *testing.T, namespace, version, _ string) {
		withSelector := func(selector string) string {
			return versionedJob(version, leftAlone, "suspend: true", podPatch(version, "{nodeSelector: "+selector+"}"))
		}
		resource := "trainjobs." + version + ".trainer.kubeflow.org"
		expect := func(verb, manifest string, code int, output string) {
			t.Helper()
			result := shared.TryKubectl(t, manifest, "-n", namespace, verb, "-f", "-")
			if result.Code != code || !strings.Contains(result.Stdout, output) || result.Stderr != "" {
				t.Errorf("%s: want exit %d and %q, got %+v", verb, code, output, result)
			}
		}
		expect("apply", withSelector("{pool: a, rack: r}"), 0, "created")
		expect("diff", withSelector("{pool: a, rack: r}"), 0, "")
		expect("apply", withSelector("{pool: a, rack: r}"), 0, "unchanged")

		// Like a built-in kind and unlike a CRD, apply leaves others' list entries alone.
		applyAs(t, namespace, "other", versionedJob("v1alpha2", "patches: [{manager: example.com/other}]"))
		expect("diff", withSelector("{pool: b}"), 1, "pool: b")
		expect("apply", withSelector("{pool: b}"), 0, "configured")

		edit := shared.Command(t.Context(), "-n", namespace, "edit", resource, "job")
		edit.Env = append(edit.Env, `KUBE_EDITOR=sed -i.orig "s/pool: b$/pool: c/"`)
		if output, err := edit.CombinedOutput(); err != nil {
			t.Fatalf("edit: %v\n%s", err, output)
		}
		expectJobFields(t, namespace, flatJobs, "{.spec.patches[*].manager} {.spec.patches[0].jobs[0].pod}", `example.com/team example.com/other {"nodeSelector":{"pool":"c"}}`)
	})
}
