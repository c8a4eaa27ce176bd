// Package migration tests "trainjob-apiserver migrate" on a cluster of its own,
// with a real Kueue and stand-ins for Kubeflow Trainer.
package migration

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

type scene struct {
	*cluster.Cluster
	namespace string
}

func (s *scene) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return s.Kubectl(t, append([]string{"-n", s.namespace}, args...)...)
}

func (s *scene) awaitField(t *testing.T, object, path, want string) {
	t.Helper()
	cluster.Eventually(t, func() error {
		if got := s.TryKubectl(t, "", "-n", s.namespace, "get", object, "-o", "jsonpath="+path); got.Stdout != want || got.Code != 0 {
			return fmt.Errorf("%s of %s is %+v, want %s", path, object, got, want)
		}
		return nil
	})
}

// each prints some fields of every object of the resources, one a line.
func (s *scene) each(t *testing.T, resources, fields string) string {
	t.Helper()
	return s.kubectl(t, "get", resources, "-o", `jsonpath={range .items[*]}{.kind} {.metadata.name} `+fields+`{"\n"}{end}`)
}

// migrate runs the command. Given a step, it kills the command as that step begins.
func (s *scene) migrate(t *testing.T, killAtStep int, args ...string) (output string, err error) {
	t.Helper()
	program, err := cluster.Tool(t.Context(), cluster.Server)
	cluster.Must(t, err)
	command := exec.CommandContext(t.Context(), program, append([]string{"migrate"}, args...)...)
	command.Env = append(os.Environ(), "KUBECONFIG="+s.Kubeconfig, "TRAINJOB_DATA_DIR="+s.StoreDir())
	stdout, err := command.StdoutPipe()
	cluster.Must(t, err)
	command.Stderr = command.Stdout
	cluster.Must(t, command.Start())
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		output += lines.Text() + "\n"
		if strings.HasPrefix(lines.Text(), fmt.Sprintf("[%d/", killAtStep)) {
			cluster.Must(t, command.Process.Kill())
		}
	}
	return output, command.Wait()
}

// interruptAndComplete kills the command after each of its steps in turn, and then lets it end.
func (s *scene) interruptAndComplete(t *testing.T, steps int, args ...string) {
	t.Helper()
	for step := 2; step <= steps; step++ {
		if output, err := s.migrate(t, step, args...); err != nil && !strings.Contains(output, fmt.Sprintf("[%d/%d]", step, steps)) {
			t.Fatalf("migrate %v did not reach step %d:\n%s", args, step, output)
		}
	}
	if output, err := s.migrate(t, 0, args...); err != nil {
		t.Fatalf("migrate %v: %v\n%s", args, err, output)
	}
}

// restartCollector has a collector with no memory judge every owner, and waits until it is at work.
func (s *scene) restartCollector(t *testing.T) {
	t.Helper()
	cluster.Must(t, s.Restart(t.Context(), cluster.ControllerManager))
	s.Apply(t, s.namespace, `{apiVersion: v1, kind: ConfigMap, metadata: {name: orphan,
  ownerReferences: [{apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainJob, name: gone, uid: gone}]}}`)
	s.kubectl(t, "wait", "--for=delete", "configmap/orphan", "--timeout=2m")
}

func TestMigration(t *testing.T) {
	s := &scene{Cluster: cluster.Start(t, cluster.Options{NoServer: true})}
	s.namespace = s.Namespace(t)
	s.installTrainer(t)
	s.RunningPods(t, s.namespace, runningPods)
	s.awaitField(t, "workloads", "{.items[*].metadata.ownerReferences[0].name}", "admitted queued")
	// Outside a cluster, Kueue is the operator's to stop.
	cluster.Must(t, s.Stop(cluster.Kueue))

	const (
		identity  = "{.metadata.uid} {.metadata.creationTimestamp} {.metadata.generation} {.status.conditions}"
		ownership = "{.metadata.uid} {.metadata.ownerReferences[*].uid}"
		owned     = "pods,jobsets,workloads,configmaps,networkpolicies"
	)
	jobs, dependents := s.each(t, "trainjobs", identity), s.each(t, owned, ownership)
	runtimeUID := s.kubectl(t, "get", "clustertrainingruntime/torch", "-o", "jsonpath={.metadata.uid}")
	pods := s.each(t, "pods", "{.metadata.uid} {.metadata.deletionTimestamp}")
	expectSame := func(t *testing.T, want, got string) {
		t.Helper()
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("(-before +after):\n%s", diff)
		}
	}
	expectTrainer := func(t *testing.T, replicas string) {
		t.Helper()
		expectSame(t, replicas, s.Kubectl(t, "-n", cluster.SystemNamespace, "get", "deployment/trainer", "-o", "jsonpath={.spec.replicas}"))
		hooks := s.Kubectl(t, "get", "validatingwebhookconfigurations", "-o", "name")
		if strings.Contains(hooks, "validator.trainer.kubeflow.org") != (replicas != "0") {
			t.Errorf("with %s replicas of Trainer, the webhooks are:\n%s", replicas, hooks)
		}
	}
	stages := []struct {
		name string
		run  func(*testing.T)
	}{
		{"what cannot be carried is named before any change", func(t *testing.T) {
			strange := strings.Replace(fmt.Sprintf(runtimeManifest, "gang", "", "torch"), "spec:", "spec:\n  scheduling: {}", 1) +
				"---\n{apiVersion: trainer.kubeflow.org/v1alpha1, kind: OptimizationJob, metadata: {name: search}}"
			s.Apply(t, s.namespace, strange)
			output, err := s.migrate(t, 0, "--execute")
			for _, want := range []string{"ClusterTrainingRuntime gang", "spec.scheduling", "OptimizationJob " + s.namespace + "/search"} {
				if err == nil || !strings.Contains(output, want) {
					t.Errorf("want a refusal naming %s, got:\n%s", want, output)
				}
			}
			s.kubectl(t, "delete", "clustertrainingruntime/gang", "optimizationjob/search")
			expectTrainer(t, "2")
		}},
		{"an older release is refused before any change", func(t *testing.T) {
			renameField := func(from, to string) {
				const spec = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/"
				s.Kubectl(t, "patch", "crd/trainjobs."+trainer.GroupName, "--type=json", "-p",
					fmt.Sprintf(`[{"op": "move", "from": %q, "path": %q}]`, spec+from, spec+to))
			}
			renameField("runtimePatches", "podTemplateOverrides")
			if output, err := s.migrate(t, 0, "--execute"); err == nil || !strings.Contains(output, "older than Kubeflow Trainer v2.2") {
				t.Errorf("want a refusal naming the release, got:\n%s", output)
			}
			renameField("podTemplateOverrides", "runtimePatches")
			expectTrainer(t, "2")
		}},
		{"the plan changes nothing", func(t *testing.T) {
			output, err := s.migrate(t, 0)
			if err != nil || !strings.Contains(output, "2 running, 0 pending, 2 suspended, 2 complete") {
				t.Errorf("%v:\n%s", err, output)
			}
			expectTrainer(t, "2")
			expectSame(t, dependents, s.each(t, owned, ownership))
		}},
		{"reversing early leaves all as it was", func(t *testing.T) {
			_, _ = s.migrate(t, 5, "--execute")
			expectTrainer(t, "0")
			if result := s.TryKubectl(t, "", "-n", s.namespace, "delete", "trainjob/finished"); !strings.Contains(result.Stderr, "being migrated") {
				t.Errorf("writes are not frozen: %+v", result)
			}
			s.interruptAndComplete(t, 1, "reverse", "--execute")
			expectTrainer(t, "2")
			expectSame(t, jobs, s.each(t, "trainjobs", identity))
			expectSame(t, dependents, s.each(t, owned, ownership))
		}},
		{"moving in keeps every identity", func(t *testing.T) {
			s.interruptAndComplete(t, 6, "--execute")
			if export, err := os.ReadFile(filepath.Join(s.StoreDir(), "snapshots", "trainer-export.json")); err != nil || !strings.Contains(string(export), runtimeUID) {
				t.Errorf("the export lacks the runtime: %v", err)
			}
			s.NoServer = false
			cluster.Must(t, s.Restart(t.Context(), cluster.ControllerManager))
			s.interruptAndComplete(t, 3, "finish")
			cluster.Must(t, s.StartKueue(t.Context()))
			s.restartCollector(t)

			expectTrainer(t, "0")
			s.awaitField(t, "trainjobs", "{.items[*].status.phase}", "Running Complete Complete Suspended Running Suspended")
			expectSame(t, jobs, s.each(t, "trainjobs", identity))
			expectSame(t, dependents, s.each(t, owned, ownership))
			s.awaitField(t, "clustertrainingruntime/torch", "{.metadata.uid}{.metadata.finalizers}", runtimeUID)
			s.awaitField(t, "trainjob/running", "{.metadata.finalizers}", `["example.com/hold"]`)
			for job, image := range map[string]string{"running": "torch:pinned", "finished": "torch:live"} {
				expectSame(t, image, s.kubectl(t, "get", "trainjob", job, "--subresource=runtime", "-o", "jsonpath={..image}"))
			}
		}},
		{"migrated jobs are ours to run", func(t *testing.T) {
			s.kubectl(t, "label", "trainjob/no-nodes", "seen=yes")
			s.kubectl(t, "delete", "trainjob/no-nodes")
			s.kubectl(t, "patch", "trainjob/suspended", "--type=merge", "-p", `{"spec": {"suspend": false}}`)
			s.awaitField(t, "trainjob/suspended", "{.status.phase}", "Running")
			s.Apply(t, s.namespace, fmt.Sprintf(jobManifest, "newer", "", false, 1))
			s.RunningPods(t, s.namespace, runningPods+3)
			now := s.each(t, "pods", "{.metadata.uid} {.metadata.deletionTimestamp}")
			for pod := range strings.Lines(pods) {
				if !slices.Contains(slices.Collect(strings.Lines(now)), pod) {
					t.Errorf("gone: %s", pod)
				}
			}
			pods = now
		}},
		{"reversing late keeps the pods", func(t *testing.T) {
			s.Apply(t, s.namespace, fmt.Sprintf(jobManifest, "overdue", "", false, 1)+"  activeDeadlineSeconds: 1\n")
			s.awaitField(t, "trainjob/overdue", "{.status.phase}", "Failed")
			s.kubectl(t, "wait", "--for=delete", "jobset/overdue", "job/overdue-node-0", "--timeout=2m")
			s.awaitField(t, "pods", `{.items[?(@.metadata.labels.job-name=="overdue-node-0")].metadata.name}`, "")
			doomed := s.Namespace(t)
			s.Apply(t, doomed, fmt.Sprintf(jobManifest, "homeless", "", true, 1))
			if output, err := s.migrate(t, 0, "reverse", "--execute"); err == nil || !strings.Contains(output, "stop it first") {
				t.Errorf("reversed under a running server:\n%s", output)
			}
			cluster.Must(t, s.Stop(cluster.Kueue))
			cluster.Must(t, s.Stop(cluster.Server))
			s.NoServer = true
			// The collector has yet to notice, and takes the host's 404 for a deleted job.
			s.Kubectl(t, "delete", "apiservices", "v1alpha1.trainer.kubeflow.org", "v1alpha2.trainer.kubeflow.org")
			s.Kubectl(t, "delete", "namespace", doomed, "--wait=false")
			s.interruptAndComplete(t, 6, "reverse", "--execute")
			cluster.Must(t, s.StartKueue(t.Context()))
			s.restartCollector(t)

			expectTrainer(t, "2")
			expectSame(t, pods, s.each(t, "pods", "{.metadata.uid} {.metadata.deletionTimestamp}"))
			s.awaitField(t, "trainjob/finished", "{.status.conditions[*].type}", "Complete")
			s.awaitField(t, "trainjob/admitted", "{.spec.suspend}", "false")
			s.awaitField(t, "trainjob/overdue", "{.spec.suspend}", "true")
			if annotations := s.each(t, "jobsets", "{.metadata.annotations}"); strings.Contains(annotations, trainer.JobGenerationAnnotation) {
				t.Errorf("JobSets still count the generations of jobs that are gone:\n%s", annotations)
			}
			for job, objects := range map[string][]string{
				"newer":    {"jobset/newer", "configmap/newer-runtime-snapshot"},
				"admitted": {"jobset/admitted", "networkpolicy/admitted", "configmap/admitted-runtime-snapshot", strings.Fields(s.kubectl(t, "get", "workloads", "-o", "name"))[0]},
			} {
				uid := s.kubectl(t, "get", "trainjob", job, "-o", "jsonpath={.metadata.uid}")
				for _, object := range objects {
					s.awaitField(t, object, "{.metadata.ownerReferences[*].uid}", uid)
				}
			}
		}},
	}
	for _, stage := range stages {
		if !t.Run(stage.name, stage.run) {
			return
		}
	}
}
