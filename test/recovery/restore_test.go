package recovery

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	informers "github.com/trainjob-apiserver/trainjob-apiserver/pkg/generated/informers/externalversions/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/recovery"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// workloadCRD stands in for Kueue's, of which only the ownership matters here.
const workloadCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: workloads.kueue.x-k8s.io}
spec:
  group: kueue.x-k8s.io
  names: {kind: Workload, plural: workloads}
  scope: Namespaced
  versions:
  - {name: v1beta2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
`

const workload = `
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata:
  name: %[1]s
  ownerReferences: [{apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainJob, name: %[1]s, uid: %[2]s, controller: true}]
`

// refuseDetaching makes a restore fail halfway, after the JobSets and before the Secrets.
const refuseDetaching = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: interrupt}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [secrets]}]
  validations: [{expression: "false", message: interrupted}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: interrupt}
spec: {policyName: interrupt, validationActions: [Deny]}
`

func TestRestoreOfAnOlderSnapshot(t *testing.T) {
	s := newSite(t)
	s.Apply(t, s.namespace, workloadCRD)
	steady := newJob("steady", torch, false)
	steady.Spec.ActiveDeadlineSeconds = new(int64(3600))
	s.create(steady)
	s.create(newJob("deleted", torch, false))
	s.create(newJob("ended", torch, false))
	s.create(newJob("paused", torch, false))
	s.create(newJob("resized", torch, true))
	s.create(newJob("deleted-waiting", torch, true))
	s.RunningPods(t, s.namespace, 4)
	s.awaitPhase("ended", trainer.PhaseRunning)
	older := s.backup()

	s.kubectl("patch", "trainjob", "steady", "--type=merge", "-p", `{"spec":{"activeDeadlineSeconds":null}}`)
	s.kubectl("wait", "jobset/steady", `--for=jsonpath={.metadata.annotations.trainer\.kubeflow\.org/active-deadline-seconds}=0`, "--timeout=2m")
	s.kubectl("delete", "trainjob", "deleted", "deleted-waiting")
	s.EndPods(t, s.namespace, "jobset.sigs.k8s.io/jobset-name=ended", 0, "")
	s.kubectl("patch", "trainjob", "paused", "--type=merge", "-p", `{"spec":{"suspend":true}}`)
	s.kubectl("scale", "trainjob", "resized", "--replicas=3")
	s.kubectl("patch", "trainjob", "resized", "--type=merge", "-p", `{"spec":{"suspend":false}}`)
	newer := s.create(newJob("newer", mpi, false))
	s.Apply(t, s.namespace, fmt.Sprintf(workload, newer.Name, newer.UID))
	s.awaitPhase("ended", trainer.PhaseComplete)
	s.awaitNoJobSet("deleted")
	s.awaitNoJobSet("deleted-waiting")
	s.awaitPhase("resized", trainer.PhaseRunning)
	s.awaitPhase("newer", trainer.PhaseRunning)
	s.RunningPods(t, s.namespace, 1+3+2)
	s.kubectl("wait", "--for=delete", "pods", "--selector=jobset.sigs.k8s.io/jobset-name in (deleted,paused)", "--timeout=2m")
	before := s.inventory("workloads")

	watcher := informers.NewTrainJobInformer(s.Trainer, s.namespace, 0, cache.Indexers{})
	go watcher.RunWithContext(t.Context())
	s.awaitWatcher(watcher, "newer", "deleted")

	// Nothing changes for a snapshot that is damaged, or while the server runs.
	content, err := os.ReadFile(older)
	cluster.Must(t, err)
	truncated := filepath.Join(t.TempDir(), "truncated")
	cluster.Must(t, os.WriteFile(truncated, content[:len(content)-10], 0o600))
	s.fails("not a whole", "restore", truncated)
	s.fails("is in use", "restore", older)
	if unfinished := s.record().Data["unfinished"]; unfinished != "" {
		t.Fatalf("a refused command left the record at %q", unfinished)
	}

	s.stop()
	s.setInterruption(true)
	s.fails("interrupted", "restore", older)
	s.refuses("has not finished")
	s.setInterruption(false)
	restore := s.command("restore", "-")
	restore.Stdin = strings.NewReader(string(content))
	report, err := restore.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, report)
	}
	s.mentions(string(report), "JobSet "+s.namespace+"/newer has no TrainJob", s.namespace+"/deleted is marked Failed")
	s.start()

	s.awaitWatcher(watcher, "deleted", "newer")
	for name, phase := range map[string]trainer.TrainJobPhase{
		"steady": trainer.PhaseRunning, "resized": trainer.PhaseRunning, "paused": trainer.PhaseSuspended,
		"ended": trainer.PhaseComplete, "deleted": trainer.PhaseFailed, "deleted-waiting": trainer.PhaseFailed,
	} {
		s.awaitPhase(name, phase)
	}
	if deadline := s.kubectl("get", "trainjob", "steady", "-o=jsonpath={.spec.activeDeadlineSeconds}"); deadline != "" {
		t.Errorf("the removed deadline is back, at %s seconds", deadline)
	}
	s.unharmed(before, "workloads")
	cluster.Must(t, s.Restart(t.Context(), cluster.ControllerManager))
	s.unharmed(before, "workloads")
	s.detached("jobset.jobset.x-k8s.io/newer")

	// The store that the interrupted restore set aside is whole, and takes its JobSet back.
	aside, err := filepath.Glob(filepath.Join(s.StoreDir(), "replaced-*"))
	cluster.Must(t, err)
	latest := s.backup("--data-dir=" + aside[len(aside)-2])
	s.stop()
	s.run("start-afresh")
	s.start()
	if jobs := s.kubectl("get", "trainjobs", "-o=name"); jobs != "" {
		t.Errorf("after starting afresh there are jobs: %s", jobs)
	}
	s.unharmed(before, "workloads")
	s.stop()
	s.run("restore", latest)
	s.start()
	s.detached("")
	s.unharmed(before, "workloads")
	s.kubectl("delete", "trainjob", "newer")
	s.awaitNoJobSet("newer")
	s.kubectl("wait", "--for=delete", "workload/newer", "--timeout=2m")
}

func (s *site) detached(want string) {
	s.t.Helper()
	if got := strings.TrimSpace(s.kubectl("get", "jobsets", "--selector="+recovery.DetachedLabel, "-o=name")); got != want {
		s.t.Errorf("detached JobSets: %q, want %q", got, want)
	}
}

func (s *site) setInterruption(on bool) {
	s.t.Helper()
	if on {
		s.Apply(s.t, s.namespace, refuseDetaching)
	} else {
		s.kubectl("delete", "validatingadmissionpolicybinding", "interrupt")
	}
	cluster.Eventually(s.t, func() error {
		if probe := s.TryKubectl(s.t, "", "label", "secrets", "--all", "probe=1", "--dry-run=server", "-n", s.namespace); (probe.Code != 0) != on {
			return fmt.Errorf("the policy has not caught up: %+v", probe)
		}
		return nil
	})
}

func (s *site) awaitWatcher(watcher cache.SharedIndexInformer, present, absent string) {
	s.t.Helper()
	cluster.Eventually(s.t, func() error {
		has := func(name string) bool {
			_, found, _ := watcher.GetStore().Get(&v1alpha1.TrainJob{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: name}})
			return found
		}
		if !has(present) || has(absent) {
			return fmt.Errorf("the watcher holds %v, want %s and not %s", watcher.GetStore().ListKeys(), present, absent)
		}
		return nil
	})
}

// readSnapshot returns the stored bytes of each object, by key.
func (s *site) readSnapshot(path string) map[string][]byte {
	s.t.Helper()
	file, err := os.Open(path)
	cluster.Must(s.t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	cluster.Must(s.t, err)
	objects := map[string][]byte{}
	for archive := tar.NewReader(unzipped); ; {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			delete(objects, "snapshot.json")
			return objects
		}
		cluster.Must(s.t, err)
		objects[entry.Name], err = io.ReadAll(archive)
		cluster.Must(s.t, err)
	}
}
