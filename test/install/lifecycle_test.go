package install

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// TestLifecycle installs in each way, with a binary from each source, onto the
// one volume. A job from the first installation must outlive them all.
func TestLifecycle(t *testing.T) {
	t.Parallel()
	s := newSite(t, cluster.Options{})
	namespace := s.Namespace(t)
	s.Kubectl(t, "create", "namespace", system)
	s.Kubectl(t, "label", "namespace", system, "pod-security.kubernetes.io/enforce=restricted")

	cluster.Must(t, s.helmInstall(t))
	s.serve(t, tool(t, cluster.Server))
	s.Kubectl(t, "wait", "--for=create", "pod", "-n", system, "-l", "app.kubernetes.io/name="+cluster.Server, "--timeout=2m")
	s.submit(t, namespace, newJob("first"))
	pod := s.RunningPods(t, namespace, 1)[0]
	volume := s.volumeUID(t)
	if leases := s.Kubectl(t, "get", "leases", "-n", system, "-o", "name"); leases != "" {
		t.Errorf("the embedded store needs no lease, but there is %s", leases)
	}
	s.Kubectl(t, "delete", "clustertrainingruntime", "deepspeed-distributed")
	s.Kubectl(t, "patch", "clustertrainingruntime", "torch-distributed", "--type=merge", "-p", `{"spec":{"mlPolicy":{"numNodes":3}}}`)

	uninstall := func(remove func()) {
		t.Helper()
		// A collector that has just started watches TrainJobs, as any does 30 seconds after an install.
		s.restartCollector(t)
		remove()
		cluster.Must(t, s.Stop(cluster.Server))
		s.collectGarbage(t)
		s.restartCollector(t)
		s.Kubectl(t, "delete", "namespace", s.Namespace(t))
		if now := s.RunningPods(t, namespace, 1)[0]; now.UID != pod.UID || now.DeletionTimestamp != nil {
			t.Fatalf("the running pod did not survive: %+v", now.ObjectMeta)
		}
		if now := s.volumeUID(t); now != volume {
			t.Fatalf("the volume was %s and is %s", volume, now)
		}
	}
	uninstall(func() { cluster.Must(t, s.helm(t, "uninstall", cluster.Server)) })

	s.Kubectl(t, "apply", "-f", manifest)
	s.serve(t, releasedBinary(t))
	s.submit(t, namespace, suspendedJob("second"))
	s.Kubectl(t, "get", "trainjob", "first", "-n", namespace)
	if nodes := s.Kubectl(t, "get", "clustertrainingruntime", "torch-distributed", "-o", "jsonpath={.spec.mlPolicy.numNodes}"); nodes != "3" {
		t.Errorf("an edit of a shipped runtime was undone: numNodes is %s", nodes)
	}
	if strings.Contains(s.Kubectl(t, "get", "clustertrainingruntimes"), "deepspeed-distributed") {
		t.Error("a deleted runtime came back")
	}
	uninstall(func() { s.Kubectl(t, "delete", "-f", manifest, "-l", "!trainer.kubeflow.org/keep") })

	s.Kubectl(t, "apply", "--server-side", "--force-conflicts", "-k", filepath.Dir(manifest))
	s.serve(t, goInstalledBinary(t))
	s.submit(t, namespace, suspendedJob("third"))
	uninstall(func() {
		// Without the selector, only the guard stands between kubectl and the store.
		if result := s.TryKubectl(t, "", "delete", "-k", filepath.Dir(manifest)); strings.Count(result.Stderr, "kept, because") != 2 {
			t.Errorf("want the namespace and the volume kept, got: %s", result.Stderr)
		}
	})
	cluster.Eventually(t, func() error {
		return s.Kube.CoreV1().Namespaces().Delete(t.Context(), system, metav1.DeleteOptions{})
	})
	s.Kubectl(t, "wait", "--for=delete", "namespace", system, "--timeout=2m")
}

func (s site) volumeUID(t *testing.T) string {
	t.Helper()
	return s.Kubectl(t, "get", "pvc", cluster.Server, "-n", system, "-o", "jsonpath={.metadata.uid}{.metadata.deletionTimestamp}")
}

func (s site) restartCollector(t *testing.T) {
	t.Helper()
	cluster.Must(t, s.Restart(t.Context(), cluster.ControllerManager))
	s.collectGarbage(t)
}

// collectGarbage returns once the garbage collector has worked through what it had queued.
func (s site) collectGarbage(t *testing.T) {
	t.Helper()
	configMaps := s.Kube.CoreV1().ConfigMaps(metav1.NamespaceDefault)
	orphan, err := configMaps.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		GenerateName:    "orphan-",
		OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: "absent", UID: "absent"}},
	}}, metav1.CreateOptions{})
	cluster.Must(t, err)
	cluster.Eventually(t, func() error {
		if _, err := configMaps.Get(t.Context(), orphan.Name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
			return errors.Join(errors.New("the orphan is not collected"), err)
		}
		return nil
	})
}

// releasedBinary returns the server from an archive of "make dist".
func releasedBinary(t *testing.T) string {
	t.Helper()
	const version = "v9.8.7"
	dir := t.TempDir()
	// Without -trimpath, the build shares the tests' cache.
	run(t, cluster.Root(), "make", "dist", "DIST="+dir, "VERSION="+version, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH, "BUILD_FLAGS=")
	name := strings.Join([]string{cluster.Server, version, runtime.GOOS, runtime.GOARCH}, "_")
	archive, err := os.ReadFile(filepath.Join(dir, name+".tar.gz"))
	cluster.Must(t, err)
	if got, want := run(t, dir, "cat", "checksums.txt"), fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(archive), name); got != want {
		t.Errorf("checksums.txt holds %q, want %q", got, want)
	}
	run(t, dir, "tar", "-xzf", name+".tar.gz")
	return checkVersions(t, filepath.Join(dir, name), version)
}

// goInstalledBinary returns the server from "go install" in a tagged copy of the sources, which is then removed.
func goInstalledBinary(t *testing.T) string {
	t.Helper()
	const version = "v0.8.7"
	clone, bin := t.TempDir(), t.TempDir()
	run(t, cluster.Root(), "cp", "-R", "go.mod", "go.sum", "artifacts", "cmd", "pkg", clone)
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", "Copy"}, {"tag", version}} {
		run(t, clone, append([]string{"env", "GIT_CONFIG_GLOBAL=" + os.DevNull, "git", "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	}
	run(t, clone, "env", "GOBIN="+bin, "CGO_ENABLED=0", "go", "install", "-buildvcs=true", "-ldflags=-w", "./cmd/...")
	cluster.Must(t, os.RemoveAll(clone))
	return checkVersions(t, bin, version)
}

func checkVersions(t *testing.T, dir, version string) (server string) {
	t.Helper()
	for _, program := range []string{cluster.Server, cluster.Plugin} {
		for _, ask := range []string{"version", "--version"} {
			if got := run(t, dir, filepath.Join(dir, program), ask); !strings.HasSuffix(got, version+"\n") {
				t.Errorf("%s %s prints %q, want %s", program, ask, got, version)
			}
		}
	}
	return filepath.Join(dir, cluster.Server)
}

const optimizationJobs = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: optimizationjobs.trainer.kubeflow.org}
spec:
  group: trainer.kubeflow.org
  scope: Namespaced
  names: {kind: OptimizationJob, plural: optimizationjobs}
  versions: [{name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`

func TestPrerequisites(t *testing.T) {
	t.Parallel()
	s := newSite(t, cluster.Options{NoNodes: true})
	const crd = "crd/optimizationjobs.trainer.kubeflow.org"

	t.Run("the chart's part in a migration and its reversal", func(t *testing.T) {
		const public = "kubeflow-trainer-public"
		migration := func(value string) error {
			return s.helm(t, "upgrade", cluster.Server, chart, "--reuse-values", "--set=migration="+value)
		}
		s.Apply(t, "", optimizationJobs)
		s.Kubectl(t, "wait", "--for=create", "apiservice", apiServices[0], "--timeout=2m")
		s.Kubectl(t, "create", "namespace", system)
		s.Kubectl(t, "create", "configmap", public, "-n", system, "--from-literal=kubeflow_trainer_version=v2.3.0")

		cluster.Must(t, s.helmInstall(t, "--set=migration=true"))
		s.Kubectl(t, "get", "pod", "trainjob-recovery", "-n", system)
		cluster.Must(t, refusal(migration("false"), "docs/migration.md"))

		s.Kubectl(t, "delete", crd)
		s.Kubectl(t, "wait", "--for=delete", "apiservice", apiServices[0], "--timeout=2m")
		s.Kubectl(t, "delete", "configmap", public, "-n", system)
		cluster.Must(t, migration("false"))
		s.Kubectl(t, "get", "apiservice", apiServices[0], apiServices[1])
		if left := s.Kubectl(t, "get", "clusterrolebinding", "trainjob-migration", "--ignore-not-found"); left != "" {
			t.Errorf("the migration's rights outlive it:\n%s", left)
		}

		cluster.Must(t, migration("true"))
		cluster.Must(t, s.helm(t, "uninstall", cluster.Server))
	})

	t.Run("over a CRD of the group", func(t *testing.T) {
		s.Apply(t, "", optimizationJobs)
		s.Kubectl(t, "wait", "--for=create", "apiservice", apiServices[0], "--timeout=2m")
		cluster.Must(t, refusal(s.helmInstall(t), "docs/migration.md"))

		s.Kubectl(t, "apply", "-f", manifest)
		s.expectRefusalOverCRDs(t)
		cluster.Must(t, s.AwaitResource(t.Context(), "trainer.kubeflow.org/v1alpha1", "optimizationjobs"))
		s.Kubectl(t, "delete", "namespace", s.Namespace(t))

		s.Kubectl(t, "delete", crd)
		s.Kubectl(t, "wait", "--for=delete", "apiservice", apiServices[0], "--timeout=2m")
		s.Kubectl(t, "delete", "-f", manifest, "-l", "!trainer.kubeflow.org/keep", "--ignore-not-found")
	})

	t.Run("without JobSet", func(t *testing.T) {
		cluster.Must(t, s.Stop(cluster.JobSet))
		s.Kubectl(t, "delete", "crd", "jobsets.jobset.x-k8s.io")
		cluster.Eventually(t, func() error {
			return refusal(s.helmInstall(t, "--dry-run=server", "--take-ownership"), "JobSet is not installed")
		})

		s.Kubectl(t, "apply", "-f", manifest)
		s.serve(t, tool(t, cluster.Server))
		if log := s.Log(cluster.Server); !strings.Contains(log, "JobSet is not installed") {
			t.Errorf("the log does not mention JobSet:\n%s", log)
		}
		job := suspendedJob("early")
		_, err := create(t, s.Client, metav1.NamespaceDefault, job)
		cluster.Must(t, refusal(err, "JobSet is not installed"))

		cluster.Must(t, s.Up(t.Context()))
		cluster.Eventually(t, func() error {
			_, err := create(t, s.Client, metav1.NamespaceDefault, job)
			return err
		})
		s.awaitJobSet(t, metav1.NamespaceDefault, job.Name)
	})

	t.Run("a CRD that comes later never gets the group", func(t *testing.T) {
		s.Apply(t, "", optimizationJobs)
		cluster.Must(t, s.Stop(cluster.Server))
		s.expectRefusalOverCRDs(t)
		for _, name := range apiServices {
			if service := s.Kubectl(t, "get", "apiservice", name, "-o", "jsonpath={.spec.service.name}"); service != cluster.Server {
				t.Errorf("%s leads to %q", name, service)
			}
		}
	})
}

func (s site) expectRefusalOverCRDs(t *testing.T) {
	t.Helper()
	s.startPod(t, cluster.Server, tool(t, cluster.Server))
	exit := s.Await(t.Context(), cluster.Server, func(context.Context) error { return errors.New("still running") })
	cluster.Must(t, refusal(exit, "docs/migration.md"))
}
