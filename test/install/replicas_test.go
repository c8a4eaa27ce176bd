package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/certs"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

var replicas = []string{cluster.Server + "-a", cluster.Server + "-b"}

func TestReplicas(t *testing.T) {
	t.Parallel()
	s := newSite(t, cluster.Options{NoNodes: true})
	members := []string{"store-0", "store-1", "store-2"}
	flags, err := s.StartEtcd(t.Context(), members...)
	cluster.Must(t, err)
	// Steps of a rotation are a tenth of the lifetime apart.
	cluster.Must(t, s.helmInstall(t, "--set=replicas=2,etcd.tlsSecret=etcd,extraArgs={--certificate-lifetime=100s}",
		"--set=etcd.servers={"+strings.TrimPrefix(flags[0], "--etcd-servers=")+"}"))
	s.Kubectl(t, "create", "secret", "generic", "etcd", "-n", system,
		"--from-file=ca.crt="+s.CAFile(), "--from-file=tls.crt="+s.Loopback().CertFile, "--from-file=tls.key="+s.Loopback().KeyFile)
	s.route(t)
	s.balance(t)
	for _, name := range replicas {
		s.startPod(t, name, tool(t, cluster.Server))
	}
	for _, name := range replicas {
		s.awaitProbes(t, name)
	}
	s.awaitAPI(t, replicas[0])

	load := s.startLoad(t)
	flowsAfter := func(event string, cause func()) {
		t.Helper()
		start := time.Now()
		cause()
		s.awaitJobSet(t, load.namespace, load.next(t))
		t.Logf("JobSets flowed %s after %s", time.Since(start).Round(100*time.Millisecond), event)
	}

	flowsAfter("the start", func() {})
	s.rotateCertificate(t)
	if failed := load.failures(); failed != nil {
		t.Errorf("requests failed during rotation: %v", failed)
	}

	leader := s.leader(t)
	flowsAfter("killing the leader", func() { cluster.Must(t, s.Kill(leader)) })
	s.startPod(t, leader, tool(t, cluster.Server))
	s.awaitProbes(t, leader)
	flowsAfter("killing an etcd member", func() { cluster.Must(t, s.Kill(members[0])) })

	leader = s.leader(t)
	flowsAfter("stopping the leader", func() { cluster.Must(t, s.Stop(leader)) })
	exit := s.Await(t.Context(), leader, func(context.Context) error { return nil })
	cluster.Must(t, refusal(exit, "exit status 0"))

	load.verify(t, s)
}

// balance stands in for the Service, giving each connection to the first replica that takes it.
func (s site) balance(t *testing.T) {
	t.Helper()
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", s.address(t, cluster.Server))
	cluster.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	backends := []string{s.address(t, replicas[0]), s.address(t, replicas[1])}
	forward := func(client net.Conn) {
		defer client.Close()
		for _, address := range backends {
			if backend, err := (&net.Dialer{}).DialContext(t.Context(), "tcp", address); err == nil {
				go func() {
					defer backend.Close()
					_, _ = io.Copy(backend, client)
				}()
				_, _ = io.Copy(client, backend)
				return
			}
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go forward(client)
		}
	}()
}

// leader returns the replica whose identity the lease holds.
func (s site) leader(t *testing.T) (name string) {
	t.Helper()
	cluster.Eventually(t, func() error {
		holder := s.Kubectl(t, "get", "lease", cluster.Server, "-n", system, "-o", "jsonpath={.spec.holderIdentity}")
		i := slices.IndexFunc(replicas, func(name string) bool {
			return s.Running(name) && strings.Contains(s.Log(name), `"Standing for election" identity="`+holder+`"`)
		})
		if i < 0 {
			return fmt.Errorf("no running replica is %q", holder)
		}
		name = replicas[i]
		return nil
	})
	return name
}

// rotateCertificate forces a rotation and follows it to its end. Throughout,
// the published bundle must verify every replica on a new connection.
func (s site) rotateCertificate(t *testing.T) {
	t.Helper()
	secrets := s.Kube.CoreV1().Secrets(system)
	old, err := secrets.Get(t.Context(), certs.SecretName, metav1.GetOptions{})
	cluster.Must(t, err)
	cluster.Must(t, secrets.Delete(t.Context(), certs.SecretName, metav1.DeleteOptions{}))
	cluster.Eventually(t, func() error {
		secret, err := secrets.Get(t.Context(), certs.SecretName, metav1.GetOptions{})
		for _, name := range replicas {
			_, _, err := s.getDirectly(t.Context(), s.address(t, name), "/livez", &rest.Config{}, nil)
			cluster.Must(t, err)
		}
		if err != nil || bytes.Contains(secret.Data["ca.crt"], old.Data["ca.crt"]) {
			return errors.Join(errors.New("the old CA is still trusted"), err)
		}
		return nil
	})
}

// load is a steady stream of creates, and two watches that must miss none.
type load struct {
	namespace string
	stop      func()
	attempts  atomic.Int64

	mu           sync.Mutex
	acknowledged map[string]types.UID
	failed       []error
	jobs         map[string][]types.UID
	jobSets      map[string][]types.UID
}

func (s site) startLoad(t *testing.T) *load {
	t.Helper()
	l := &load{
		namespace:    s.Namespace(t),
		acknowledged: map[string]types.UID{},
		jobs:         map[string][]types.UID{},
		jobSets:      map[string][]types.UID{},
	}
	jobs, jobSets := s.Trainer.TrainerV1alpha1().TrainJobs(l.namespace), s.JobSets.JobsetV1alpha2().JobSets(l.namespace)
	jobList, err := jobs.List(t.Context(), metav1.ListOptions{})
	cluster.Must(t, err)
	l.record(t, jobs.Watch, jobList.ResourceVersion, l.jobs)
	jobSetList, err := jobSets.List(t.Context(), metav1.ListOptions{})
	cluster.Must(t, err)
	l.record(t, jobSets.Watch, jobSetList.ResourceVersion, l.jobSets)

	editor := s.Editor(t, l.namespace)
	ctx, cancel := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	l.stop = func() { cancel(); writer.Wait() }
	writer.Go(func() {
		wait.UntilWithContext(ctx, func(context.Context) {
			job, err := create(t, editor, l.namespace, suspendedJob(fmt.Sprint("job-", l.attempts.Add(1))))
			l.mu.Lock()
			defer l.mu.Unlock()
			if err != nil {
				l.failed = append(l.failed, err)
			} else {
				l.acknowledged[job.Name] = job.UID
			}
		}, 300*time.Millisecond)
	})
	return l
}

// record notes every creation. The watch resumes where it broke and never lists.
func (l *load) record(t *testing.T, start cache.WatchFuncWithContext, version string, added map[string][]types.UID) {
	t.Helper()
	watcher, err := watchtools.NewRetryWatcherWithContext(t.Context(), version, &cache.ListWatch{WatchFuncWithContext: start})
	cluster.Must(t, err)
	go func() {
		for event := range watcher.ResultChan() {
			if object, ok := event.Object.(metav1.Object); ok && event.Type == watch.Added {
				l.mu.Lock()
				added[object.GetName()] = append(added[object.GetName()], object.GetUID())
				l.mu.Unlock()
			}
		}
	}()
}

func (l *load) failures() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return errors.Join(l.failed...)
}

// next returns the first job that is sent from now on and acknowledged.
func (l *load) next(t *testing.T) (name string) {
	t.Helper()
	first := l.attempts.Load() + 1
	cluster.Eventually(t, func() error {
		l.mu.Lock()
		defer l.mu.Unlock()
		for i := first; i <= l.attempts.Load(); i++ {
			if name = fmt.Sprint("job-", i); l.acknowledged[name] != "" {
				return nil
			}
		}
		return errors.New("no create is acknowledged")
	})
	return name
}

func (l *load) verify(t *testing.T, s site) {
	t.Helper()
	l.stop()
	cluster.Eventually(t, func() error {
		stored, err := s.Trainer.TrainerV1alpha1().TrainJobs(l.namespace).List(t.Context(), metav1.ListOptions{})
		if err != nil {
			return err
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		for name, uid := range l.acknowledged {
			if !slices.ContainsFunc(stored.Items, func(job v1alpha1.TrainJob) bool { return job.UID == uid }) {
				return fmt.Errorf("%s was acknowledged and is lost", name)
			}
			if len(l.jobs[name]) != 1 || len(l.jobSets[name]) != 1 {
				return fmt.Errorf("the watches saw %s as jobs %v and JobSets %v, want one of each", name, l.jobs[name], l.jobSets[name])
			}
		}
		t.Logf("%d creates were acknowledged and %d failed", len(l.acknowledged), len(l.failed))
		return nil
	})
}
