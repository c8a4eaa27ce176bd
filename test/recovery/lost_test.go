package recovery

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

func TestWrongStoresAreRefused(t *testing.T) {
	s := newSite(t)
	s.create(newJob("first", mpi, false))
	s.create(newJob("edited", torch, true))
	s.RunningPods(t, s.namespace, 2)
	s.launch("second-process")
	s.exits("second-process", "is in use by another trainjob-apiserver")

	s.stop()
	beforeCreate, recordBeforeCreate := "--data-dir="+s.copyVolume(s.StoreDir()), s.record()
	s.start()
	s.create(newJob("second", torch, false))
	s.RunningPods(t, s.namespace, 3)
	s.stop()
	beforeResume, recordBeforeResume := "--data-dir="+s.copyVolume(s.StoreDir()), s.record()
	s.start()
	s.kubectl("patch", "trainjob", "edited", "--type=merge", "-p", `{"spec":{"suspend":false}}`)
	s.RunningPods(t, s.namespace, 4)
	before := s.inventory()
	s.stop()
	record := s.record()

	blank := "--data-dir=" + t.TempDir()
	s.refuses("is empty", blank)
	s.refuses("is empty", "--etcd-prefix=/elsewhere")
	s.refuses("is older than it should be", beforeResume)

	// A crash can leave the record behind the store. Then the JobSets must tell.
	s.setRecord(recordBeforeCreate)
	s.refuses(s.namespace+"/second", beforeCreate)
	s.setRecord(recordBeforeResume)
	s.refuses(s.namespace+"/edited", beforeResume)
	s.setRecord(nil)
	s.refuses("TrainJobs own JobSets", blank)
	s.refuses(s.namespace+"/second", beforeCreate)

	foreign := record.DeepCopy()
	foreign.Data["id"] = "another"
	s.setRecord(foreign)
	s.refuses("holds a foreign store")

	// The right store needs no record, and makes it again.
	s.setRecord(nil)
	s.start()
	if got := s.record().Data["id"]; got != record.Data["id"] {
		t.Errorf("the record names store %s, want %s", got, record.Data["id"])
	}
	s.unharmed(before)

	// A volume that was rolled back can be taken as it is.
	s.stop()
	cluster.Must(t, os.RemoveAll(s.StoreDir()))
	cluster.Must(t, os.Rename(strings.TrimPrefix(beforeCreate, "--data-dir="), s.StoreDir()))
	s.mentions(s.run("restore", "--from-store"), "JobSet "+s.namespace+"/second has no TrainJob", s.namespace+"/edited runs on")
	s.start()
	s.awaitPhase("edited", trainer.PhaseRunning)
	s.unharmed(before)
	cluster.Must(t, s.Restart(t.Context(), cluster.ControllerManager))
	s.unharmed(before)
}

func TestJobDeletedJustBeforeACrashDoesNotBlockTheRestart(t *testing.T) {
	s := newSite(t)
	s.create(newJob("deleted", torch, false))
	s.RunningPods(t, s.namespace, 1)
	cluster.Must(t, s.Stop(cluster.ControllerManager))
	s.kubectl("delete", "trainjob", "deleted")
	cluster.Must(t, s.Kill(cluster.Server))
	s.kubectl("get", "jobset", "deleted")

	s.start()
	cluster.Must(t, s.Up(t.Context()))
	s.awaitNoJobSet("deleted")
}

// The collector lists again after a crash, and takes a job that was replaced
// meanwhile for one that was updated.
func TestJobReplacedUnseenByTheCollector(t *testing.T) {
	s := newSite(t)
	jobs := s.Trainer.TrainerV1alpha1().TrainJobs(s.namespace)
	// Foreground deletion finishes only once the collector's watch is live and has passed the earlier job.
	s.create(newJob("replaced", mpi, false))
	s.create(newJob("marker", torch, true))
	s.kubectl("delete", "trainjob", "marker", "--cascade=foreground")
	s.RunningPods(t, s.namespace, 2)

	collector := s.PID(cluster.ControllerManager)
	resume := func() { cluster.Must(t, syscall.Kill(collector, syscall.SIGCONT)) }
	cluster.Must(t, syscall.Kill(collector, syscall.SIGSTOP))
	defer resume()
	cluster.Must(t, s.Kill(cluster.Server))
	s.start()
	cluster.Must(t, jobs.Delete(t.Context(), "replaced", metav1.DeleteOptions{}))
	s.create(newJob("replaced", mpi, false))
	cluster.Must(t, s.Kill(cluster.Server))
	s.start()
	resume()
	s.awaitPhase("replaced", trainer.PhaseRunning)
}

func TestFullQuota(t *testing.T) {
	s := newSite(t)
	s.create(newJob("running", torch, false))
	s.create(newJob("paused", torch, false))
	s.RunningPods(t, s.namespace, 2)
	s.stop()
	s.start("--store-quota=6Mi")

	jobs := s.Trainer.TrainerV1alpha1().TrainJobs(s.namespace)
	filler := func(name string) error {
		job := newJob(name, torch, true)
		job.Spec.ManagedBy = trainer.ManagedByMultiKueue
		job.Labels, job.Annotations = map[string]string{"filler": "true"}, map[string]string{"padding": strings.Repeat("x", 200_000)}
		_, err := jobs.Create(t.Context(), job, metav1.CreateOptions{})
		return err
	}
	var err error
	for i := 0; err == nil && i < 200; i++ {
		err = filler(fmt.Sprint("filler-", i))
	}
	if apierrors.ReasonForError(err) != "InsufficientStorage" {
		t.Fatalf("filling the store ended with %v", err)
	}
	s.mentions(err.Error(), "--store-quota")

	// Jobs can still be read and steered, and the server can still be restarted and backed up.
	s.kubectl("patch", "trainjob", "paused", "--type=merge", "-p", `{"spec":{"suspend":true}}`)
	pod := s.RunningPods(t, s.namespace, 1)[0]
	s.backup()
	cluster.Must(t, s.Kill(cluster.Server))
	s.start("--store-quota=6Mi")
	s.awaitPhase("running", trainer.PhaseRunning)

	s.kubectl("delete", "trainjobs", "--selector=filler")
	cluster.Eventually(t, func() error { return filler("after") })
	s.awaitCollector()
	if now := s.RunningPods(t, s.namespace, 1)[0]; now.UID != pod.UID {
		t.Error("the running pod was replaced")
	}
	s.stop()
	s.start()
}

func TestExternalEtcd(t *testing.T) {
	s := newSite(t)
	const member = "store-etcd"
	s.create(newJob("first", mpi, false))
	s.RunningPods(t, s.namespace, 2)
	embedded := s.backup()
	s.stop()
	flags, err := s.StartEtcd(t.Context(), member)
	cluster.Must(t, err)
	replaceEtcd := func(with string) {
		cluster.Must(t, s.Kill(member))
		cluster.Must(t, os.RemoveAll(s.EtcdDir(member)))
		if with != "" {
			cluster.Must(t, os.Rename(with, s.EtcdDir(member)))
		}
		_, err := s.StartEtcd(t.Context(), member)
		cluster.Must(t, err)
	}
	keys := filepath.Join(t.TempDir(), "encryption.yaml")
	cluster.Must(t, os.WriteFile(keys, []byte(encryptionConfig), 0o600))
	flags = append(flags, "--encryption-provider-config="+keys)

	// A snapshot carries a store from the embedded etcd to an external one, which then encrypts it.
	s.refuses("is empty", flags...)
	s.run(append([]string{"restore", embedded}, flags...)...)
	s.launch("replica", flags...)
	s.start(flags...)
	cluster.Eventually(t, func() error {
		for name, value := range s.readSnapshot(s.backup(flags...)) {
			if !strings.HasPrefix(string(value), "k8s:enc:aesgcm:") {
				return fmt.Errorf("%s is not encrypted", name)
			}
		}
		return nil
	})

	cluster.Must(t, s.Kill(member))
	older := s.copyVolume(s.EtcdDir(member))
	_, err = s.StartEtcd(t.Context(), member)
	cluster.Must(t, err)
	cluster.Eventually(t, func() error {
		_, err := s.Trainer.TrainerV1alpha1().TrainJobs(s.namespace).Get(t.Context(), "first", metav1.GetOptions{})
		return err
	})
	s.create(newJob("second", torch, false))
	s.RunningPods(t, s.namespace, 3)
	before, snapshot := s.inventory(), s.backup(flags...)

	replaceEtcd(older)
	s.exits(cluster.Server, "rolled back while the server ran", "trainjob-apiserver restore")
	s.exits("replica", "rolled back while the server ran")
	s.refuses("older than it should be", flags...)
	s.mentions(s.run(append([]string{"restore", snapshot}, flags...)...), "The previous store is kept")
	s.start(flags...)
	s.unharmed(before)

	replaceEtcd("")
	s.exits(cluster.Server, "was wiped")
	s.refuses("is empty", flags...)

	s.fails("--encryption-provider-config", "restore", snapshot)
	s.run("restore", snapshot, "--encryption-provider-config="+keys)
	s.run("restore", embedded)
	cluster.Must(t, s.Kill(member))
	s.start()
	s.unharmed(before)
}

const encryptionConfig = `
apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources:
- resources:
  - trainjobs.trainer.kubeflow.org
  - trainingruntimes.trainer.kubeflow.org
  - clustertrainingruntimes.trainer.kubeflow.org
  providers:
  - aesgcm:
      keys: [{name: first, secret: YSBrZXkgZm9yIHRlc3RzIG9ubHksIDMyIGJ5dGVzLi4=}]
  - identity: {}
`
