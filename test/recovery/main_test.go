// Package recovery crashes the server and takes its store away, on a real
// cluster, and checks that no running job notices. The tests share one cluster
// and run one after another.
package recovery

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/recovery"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

var (
	soak = flag.Bool("soak", false, "run 50 crashes, a minute without the host, and wait for pins to be collected")
	seed = flag.Uint64("seed", 1, "seed of the crash test")

	shared *cluster.Cluster
)

func TestMain(m *testing.M) {
	os.Exit(cluster.Main(m, cluster.Options{}, &shared))
}

// site is one test's namespace on the shared cluster.
type site struct {
	*cluster.Cluster
	t         *testing.T
	namespace string
	// operator holds the credentials of the shipped recovery pod.
	operator *cluster.Client
}

func newSite(t *testing.T) *site {
	s := &site{Cluster: shared, t: t, namespace: shared.Namespace(t)}
	objects, err := cluster.ReadManifests(filepath.Join(cluster.Root(), "artifacts", "recovery.yaml"))
	cluster.Must(t, err)
	for _, object := range objects {
		if object.GetKind() == "Pod" {
			s.Kubectl(t, "apply", "--dry-run=server", "-f", filepath.Join(cluster.Root(), "artifacts", "recovery.yaml"))
		} else {
			cluster.Must(t, s.ApplyObjects(t.Context(), object))
		}
	}
	s.operator, err = s.ServiceAccount(t.Context(), cluster.SystemNamespace, "trainjob-recovery")
	cluster.Must(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(s.LogTail(cluster.Server))
		}
	})
	return s
}

// launch starts a server without waiting for it.
func (s *site) launch(name string, args ...string) {
	s.t.Helper()
	process, err := s.ServerProcess(s.t.Context(), name, args...)
	cluster.Must(s.t, err)
	cluster.Must(s.t, s.Run(process))
}

func (s *site) start(args ...string) {
	s.t.Helper()
	s.launch(cluster.Server, args...)
	cluster.Must(s.t, s.AwaitServer(s.t.Context(), cluster.Server))
}

func (s *site) stop() {
	s.t.Helper()
	cluster.Must(s.t, s.Stop(cluster.Server))
}

// exits waits for a server to end by itself, having said these things.
func (s *site) exits(name string, want ...string) {
	s.t.Helper()
	cluster.Eventually(s.t, func() error {
		if s.Running(name) {
			return fmt.Errorf("%s still runs", name)
		}
		return nil
	})
	s.mentions(s.Log(name), want...)
}

// refuses checks that the server ends without ever listening, and names the way out.
func (s *site) refuses(finding string, args ...string) {
	s.t.Helper()
	s.launch(cluster.Server, args...)
	s.exits(cluster.Server, finding, "trainjob-apiserver restore")
	if strings.Contains(s.Log(cluster.Server), "Serving securely") {
		s.t.Fatal("the server listened before it refused")
	}
}

func (s *site) mentions(text string, want ...string) {
	s.t.Helper()
	for _, phrase := range want {
		if !strings.Contains(text, phrase) {
			s.t.Fatalf("no %q in:\n%s", phrase, text)
		}
	}
}

// command is a subcommand as the recovery pod would run it.
func (s *site) command(args ...string) *exec.Cmd {
	path, err := cluster.Tool(s.t.Context(), cluster.Server)
	cluster.Must(s.t, err)
	cmd := exec.CommandContext(s.t.Context(), path, args...)
	cmd.Env = append(os.Environ(), "TRAINJOB_DATA_DIR="+s.StoreDir(), "KUBECONFIG="+s.operator.Kubeconfig)
	return cmd
}

func (s *site) run(args ...string) string {
	s.t.Helper()
	output, err := s.command(args...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("%v: %v\n%s", args, err, output)
	}
	return string(output)
}

func (s *site) fails(want string, args ...string) {
	s.t.Helper()
	output, err := s.command(args...).CombinedOutput()
	if err == nil {
		s.t.Fatalf("%v succeeded:\n%s", args, output)
	}
	s.mentions(string(output), want)
}

func (s *site) backup(flags ...string) string {
	s.t.Helper()
	path := filepath.Join(s.t.TempDir(), "snapshot.tar.gz")
	s.run(append([]string{"backup", path}, flags...)...)
	return path
}

func (s *site) kubectl(args ...string) string {
	s.t.Helper()
	return s.Kubectl(s.t, append(args, "--namespace="+s.namespace)...)
}

const (
	torch = "torch-distributed"
	mpi   = "openmpi-distributed"
)

func newJob(name, runtime string, suspended bool) *v1alpha1.TrainJob {
	return &v1alpha1.TrainJob{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       v1alpha1.TrainJobSpec{RuntimeRef: v1alpha1.RuntimeRef{Name: runtime}, Suspend: &suspended},
	}
}

func (s *site) create(job *v1alpha1.TrainJob) *v1alpha1.TrainJob {
	s.t.Helper()
	created, err := s.Trainer.TrainerV1alpha1().TrainJobs(s.namespace).Create(s.t.Context(), job, metav1.CreateOptions{})
	cluster.Must(s.t, err)
	return created
}

func (s *site) awaitPhase(name string, want trainer.TrainJobPhase) {
	s.t.Helper()
	cluster.Eventually(s.t, func() error {
		job, err := s.Trainer.TrainerV1alpha1().TrainJobs(s.namespace).Get(s.t.Context(), name, metav1.GetOptions{})
		if err == nil && string(job.Status.Phase) != string(want) {
			return fmt.Errorf("%s is not %s: %+v", name, want, job.Status)
		}
		return err
	})
}

// inventory names the live pods, JobSets and companions in the namespace by UID.
func (s *site) inventory(extraKinds ...string) map[types.UID]string {
	s.t.Helper()
	kinds := strings.Join(append(extraKinds, "pods", "jobsets", "configmaps", "secrets"), ",")
	live := map[types.UID]string{}
	for line := range strings.Lines(s.kubectl("get", kinds, `-o=jsonpath={range .items[*]}{.metadata.uid} {.kind}/{.metadata.name} {.metadata.deletionTimestamp}{"\n"}{end}`)) {
		if fields := strings.Fields(line); len(fields) == 2 {
			live[types.UID(fields[0])] = fields[1]
		}
	}
	return live
}

// unharmed waits until the garbage collector has had its chance, and checks
// that the namespace holds exactly what it did.
func (s *site) unharmed(before map[types.UID]string, extraKinds ...string) {
	s.t.Helper()
	s.awaitCollector()
	if now := s.inventory(extraKinds...); !maps.Equal(now, before) {
		s.t.Fatalf("the namespace held\n%v\nand now holds (or has recreated)\n%v", slices.Sorted(maps.Values(before)), slices.Sorted(maps.Values(now)))
	}
}

// awaitCollector returns once the collector has deleted the child of a TrainJob that does not exist.
func (s *site) awaitCollector() {
	s.t.Helper()
	configMaps := s.Kube.CoreV1().ConfigMaps(s.namespace)
	absent := &metav1.ObjectMeta{Name: "absent", UID: uuid.NewUUID()}
	canary, err := configMaps.Create(s.t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		GenerateName: "canary-", OwnerReferences: []metav1.OwnerReference{trainer.ControllerRef(absent)},
	}}, metav1.CreateOptions{})
	cluster.Must(s.t, err)
	s.awaitGone(func(ctx context.Context) error {
		_, err := configMaps.Get(ctx, canary.Name, metav1.GetOptions{})
		return err
	})
}

func (s *site) awaitGone(get func(context.Context) error) {
	s.t.Helper()
	cluster.Eventually(s.t, func() error {
		if err := get(s.t.Context()); !apierrors.IsNotFound(err) {
			return fmt.Errorf("not gone yet (error: %w)", err)
		}
		return nil
	})
}

func (s *site) awaitNoJobSet(name string) {
	s.t.Helper()
	s.awaitGone(func(ctx context.Context) error {
		_, err := s.JobSets.JobsetV1alpha2().JobSets(s.namespace).Get(ctx, name, metav1.GetOptions{})
		return err
	})
}

func (s *site) record() *corev1.ConfigMap {
	s.t.Helper()
	record, err := s.Kube.CoreV1().ConfigMaps(cluster.SystemNamespace).Get(s.t.Context(), recovery.RecordName, metav1.GetOptions{})
	cluster.Must(s.t, err)
	return record
}

// setRecord puts the host's record back to what it was, or deletes it if that is nil.
func (s *site) setRecord(record *corev1.ConfigMap) {
	s.t.Helper()
	s.Kubectl(s.t, "delete", "configmap", recovery.RecordName, "--ignore-not-found", "--namespace="+cluster.SystemNamespace)
	if record != nil {
		_, err := s.Kube.CoreV1().ConfigMaps(cluster.SystemNamespace).Create(s.t.Context(),
			&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: record.Name}, Data: record.Data}, metav1.CreateOptions{})
		cluster.Must(s.t, err)
	}
}

// copyVolume copies a stopped process's directory, as a volume snapshot would.
func (s *site) copyVolume(dir string) string {
	s.t.Helper()
	copied := filepath.Join(s.t.TempDir(), "volume")
	cluster.Must(s.t, exec.Command("cp", "-Rp", dir, copied).Run())
	return copied
}
