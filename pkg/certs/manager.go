// Package certs gives the server a certificate that the host trusts. It keeps
// the certificate and its CA in a Secret that all replicas share, rotates both
// without failing a request, and keeps the APIServices' caBundle current. Any
// replica may take the next step; resource versions settle their races.
package certs

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/server/dynamiccertificates"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	apiregistrationclient "k8s.io/kube-aggregator/pkg/client/clientset_generated/clientset/typed/apiregistration/v1"
)

// SecretName names the Secret, in the server's namespace. Deleting it starts a rotation.
const SecretName = "trainjob-apiserver-tls"

const retryInterval = 2 * time.Second

// Options configure a Manager.
type Options struct {
	Core         corev1client.CoreV1Interface
	Registration apiregistrationclient.ApiregistrationV1Interface
	// Namespace and Service say where the host finds the server.
	Namespace, Service string
	// APIServices names the objects whose caBundle is kept current.
	APIServices []string
	// Lifetime is how long a certificate is valid. It is replaced after two thirds of that.
	Lifetime time.Duration
}

// Manager provides the serving certificate.
type Manager struct {
	opts     Options
	rotation rotation

	// published is the version of the Secret whose bundle the APIServices have
	// held since publishedAt.
	published   string
	publishedAt time.Time

	mu        sync.Mutex
	serving   pair
	listeners []dynamiccertificates.Listener
}

var _ dynamiccertificates.CertKeyContentProvider = &Manager{}

// New returns a Manager that holds a valid certificate, whose CA is published.
func New(ctx context.Context, opts Options) (*Manager, error) {
	m := &Manager{opts: opts, rotation: rotation{host: opts.Service + "." + opts.Namespace + ".svc", lifetime: opts.Lifetime}}
	return m, m.sync(ctx)
}

// Run rotates the certificate and mends caBundle until ctx ends.
func (m *Manager) Run(ctx context.Context) {
	changed := make(chan struct{}, 1)
	notifyOnChange(ctx, changed, m.opts.Core.RESTClient(), "secrets", m.opts.Namespace, SecretName, &corev1.Secret{})
	for _, name := range m.opts.APIServices {
		notifyOnChange(ctx, changed, m.opts.Registration.RESTClient(), "apiservices", "", name, &apiregistrationv1.APIService{})
	}
	pause := m.rotation.overlap() / 4
	for {
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-time.After(pause):
		}
		pause = m.rotation.overlap() / 4
		if err := m.sync(ctx); err != nil && ctx.Err() == nil {
			klog.ErrorS(err, "Cannot keep the serving certificate current")
			pause = retryInterval
		}
	}
}

func notifyOnChange(ctx context.Context, changed chan<- struct{}, client cache.Getter, resource, namespace, name string, kind runtime.Object) {
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(client, resource, namespace, fields.OneTermEqualSelector("metadata.name", name)),
		ObjectType:    kind,
		Handler: cache.FilteringResourceEventHandler{
			// Every kind of event passes the filter first, and none needs more than this.
			FilterFunc: func(any) bool {
				select {
				case changed <- struct{}{}:
				default:
				}
				return false
			},
		},
	})
	go informer.RunWithContext(ctx)
}

func (m *Manager) sync(ctx context.Context) error {
	lostRace := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	return retry.OnError(retry.DefaultBackoff, lostRace, func() error {
		// Read before the Secret, so that publishing a bundle that another
		// replica has since replaced is a conflict.
		services, err := m.apiServices(ctx)
		if err != nil {
			return err
		}
		secret, err := m.advanceSecret(ctx, services)
		if err != nil {
			return fmt.Errorf("keeping Secret %s/%s: %w", m.opts.Namespace, SecretName, err)
		}
		current := stateOf(secret)
		for _, service := range services {
			if bytes.Equal(service.Spec.CABundle, current.bundle) {
				continue
			}
			m.published = ""
			service.Spec.CABundle, service.Spec.InsecureSkipTLSVerify = current.bundle, false
			if _, err := m.opts.Registration.APIServices().Update(ctx, service, metav1.UpdateOptions{}); err != nil {
				return fmt.Errorf("setting the caBundle of APIService %s: %w", service.Name, err)
			}
		}
		if m.published != secret.ResourceVersion {
			m.published, m.publishedAt = secret.ResourceVersion, time.Now()
		}
		m.serve(current.serving)
		return nil
	})
}

// apiServices returns those that exist and lead to a server.
func (m *Manager) apiServices(ctx context.Context) ([]*apiregistrationv1.APIService, error) {
	var services []*apiregistrationv1.APIService
	for _, name := range m.opts.APIServices {
		service, err := m.opts.Registration.APIServices().Get(ctx, name, metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err):
		case err != nil:
			return nil, fmt.Errorf("reading APIService %s: %w", name, err)
		case service.Spec.Service != nil:
			services = append(services, service)
		}
	}
	return services, nil
}

// advanceSecret takes the step of the rotation that is due, if any.
func (m *Manager) advanceSecret(ctx context.Context, services []*apiregistrationv1.APIService) (*corev1.Secret, error) {
	secrets := m.opts.Core.Secrets(m.opts.Namespace)
	secret, err := secrets.Get(ctx, SecretName, metav1.GetOptions{})
	missing := apierrors.IsNotFound(err)
	if missing {
		// What is being served stays until its successor is trusted.
		secret = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: SecretName}, Data: state{serving: m.serving}.data()}
	} else if err != nil {
		return nil, err
	}

	current := stateOf(secret)
	settled := !missing && secret.ResourceVersion == m.published && time.Since(m.publishedAt) >= m.rotation.overlap()
	for _, service := range services {
		settled = settled && bytes.Equal(service.Spec.CABundle, current.bundle)
	}
	next, err := m.rotation.advance(current, time.Now(), settled, missing)
	if err != nil {
		return nil, err
	}
	if maps.EqualFunc(secret.Data, next.data(), bytes.Equal) {
		return secret, nil
	}
	secret.Data = next.data()
	if missing {
		return secrets.Create(ctx, secret, metav1.CreateOptions{})
	}
	return secrets.Update(ctx, secret, metav1.UpdateOptions{})
}

func (m *Manager) serve(serving pair) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if bytes.Equal(m.serving.cert, serving.cert) {
		return
	}
	m.serving = serving
	_, expires := serving.authority(m.rotation.host)
	klog.InfoS("Serving a certificate", "host", m.rotation.host, "expires", expires)
	for _, listener := range m.listeners {
		listener.Enqueue()
	}
}

// Name identifies the certificate in the server's log.
func (m *Manager) Name() string { return SecretName }

// CurrentCertKeyContent returns the certificate to serve and its key, as PEM.
func (m *Manager) CurrentCertKeyContent() (cert, key []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.serving.cert, m.serving.key
}

// AddListener has the listener told when the certificate changes.
func (m *Manager) AddListener(listener dynamiccertificates.Listener) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.listeners = append(m.listeners, listener)
}
