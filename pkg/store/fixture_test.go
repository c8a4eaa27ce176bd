package store

import (
	"bytes"
	"context"
	"net/url"
	"testing"
	"time"

	"go.etcd.io/etcd/server/v3/embed"
	"go.uber.org/zap"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/client-go/kubernetes/scheme"
)

// The store does not care what it holds, so the tests use ConfigMaps.
var things = schema.GroupResource{Group: "trainer.kubeflow.org", Resource: "things"}

const thingPrefix = objectRoot + "things"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, check func() error) {
	t.Helper()
	var last error
	if wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, 2*time.Minute, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	}) != nil {
		t.Fatal(last)
	}
}

func embeddedOptions(t *testing.T) Options {
	codecs := serializer.NewCodecFactory(scheme.Scheme)
	options := NewOptions(codecs.CodecForVersions(codecs.LegacyCodec(corev1.SchemeGroupVersion), codecs.UniversalDeserializer(), corev1.SchemeGroupVersion, corev1.SchemeGroupVersion))
	options.DataDir = t.TempDir()
	return options
}

// externalOptions starts an etcd that is reached over loopback.
func externalOptions(t *testing.T) Options {
	config := embed.NewConfig()
	config.Dir = t.TempDir()
	config.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.NewNop())
	config.ListenClientUrls, config.ListenPeerUrls = []url.URL{{Scheme: "http", Host: "127.0.0.1:0"}}, nil
	config.TickMs, config.ElectionMs, config.EnableGRPCGateway = 20, 100, false
	etcd, err := embed.StartEtcd(config)
	must(t, err)
	t.Cleanup(etcd.Close)
	<-etcd.Server.ReadyNotify()
	options := embeddedOptions(t)
	options.Etcd.StorageConfig.Transport.ServerList = []string{"http://" + etcd.Clients[0].Addr().String()}
	return options
}

func forBoth(t *testing.T, test func(*testing.T, Options)) {
	t.Run("embedded", func(t *testing.T) { test(t, embeddedOptions(t)) })
	t.Run("external", func(t *testing.T) { test(t, externalOptions(t)) })
}

// fixture is an open store with one collection.
type fixture struct {
	*Store
	t       *testing.T
	objects storage.Interface
	stop    func()
}

func openFixture(t *testing.T, options Options) *fixture {
	t.Helper()
	s, err := Open(t.Context(), options)
	must(t, err)
	must(t, s.Initialize(t.Context()))
	return newFixture(t, s)
}

func newFixture(t *testing.T, s *Store) *fixture {
	t.Helper()
	rest, err := s.RESTOptions().GetRESTOptions(things, nil)
	must(t, err)
	objects, destroy, err := rest.Decorator(rest.StorageConfig, thingPrefix, nil,
		func() runtime.Object { return &corev1.ConfigMap{} }, func() runtime.Object { return &corev1.ConfigMapList{} }, nil, nil, nil)
	must(t, err)
	f := &fixture{Store: s, t: t, objects: objects}
	f.stop = func() {
		f.stop = func() {}
		destroy()
		s.Close()
	}
	t.Cleanup(func() { f.stop() })
	return f
}

// run starts upkeep, with the checkpoints that a server would take.
func (f *fixture) run() {
	ctx, cancel := context.WithCancel(f.t.Context())
	var tasks wait.Group
	tasks.Start(func() { _ = f.Run(ctx) })
	tasks.Start(func() {
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			select {
			case <-f.Written():
				if _, err := f.Checkpoint(ctx); err != nil {
					f.noteWrite()
				}
			case <-ctx.Done():
			}
		}, 50*time.Millisecond)
	})
	stop := f.stop
	f.stop = func() {
		cancel()
		tasks.Wait()
		stop()
	}
}

func thingKey(name string) string { return thingPrefix + "/" + name }

func (f *fixture) create(name, content string) error {
	thing := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID("uid-" + name)}, Data: map[string]string{"content": content}}
	return f.objects.Create(f.t.Context(), thingKey(name), thing, nil, 0)
}

func (f *fixture) update(name, content string) error {
	return f.objects.GuaranteedUpdate(f.t.Context(), thingKey(name), &corev1.ConfigMap{}, false, nil, storage.SimpleUpdate(func(thing runtime.Object) (runtime.Object, error) {
		thing.(*corev1.ConfigMap).Data["content"] = content
		return thing, nil
	}), nil)
}

func (f *fixture) remove(name string) error {
	return f.objects.Delete(f.t.Context(), thingKey(name), &corev1.ConfigMap{}, nil, storage.ValidateAllObjectFunc, nil, storage.DeleteOptions{})
}

func (f *fixture) get(name string) error {
	return f.objects.Get(f.t.Context(), thingKey(name), storage.GetOptions{}, &corev1.ConfigMap{})
}

func (f *fixture) list() (*corev1.ConfigMapList, error) {
	list := &corev1.ConfigMapList{}
	return list, f.objects.GetList(f.t.Context(), thingPrefix, storage.ListOptions{Recursive: true, Predicate: storage.Everything}, list)
}

func (f *fixture) contents() map[string]string {
	f.t.Helper()
	list, err := f.list()
	must(f.t, err)
	contents := map[string]string{}
	for _, thing := range list.Items {
		contents[thing.Name] = thing.Data["content"]
	}
	return contents
}

// restore replaces the fixture's store as the restore command does.
func (f *fixture) restore(snapshot []byte) (restored *fixture, previous string) {
	f.t.Helper()
	f.stop()
	s, previous, err := OpenBlank(f.t.Context(), f.options)
	must(f.t, err)
	must(f.t, s.Load(f.t.Context(), bytes.NewReader(snapshot)))
	must(f.t, s.Renew(f.t.Context()))
	return newFixture(f.t, s), previous
}

func (f *fixture) snapshot() []byte {
	f.t.Helper()
	var snapshot bytes.Buffer
	must(f.t, f.WriteSnapshot(f.t.Context(), &snapshot))
	return snapshot.Bytes()
}
