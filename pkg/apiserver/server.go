// Package apiserver holds the server's options and joins its parts: the store,
// the registry and the controller inside a generic API server, which takes its
// authentication, authorization, admission and flow control from the host.
package apiserver

import (
	"context"
	"fmt"
	"net/http"
	"sync"

	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/client-go/informers"
	"k8s.io/klog/v2"

	"github.com/trainjob-apiserver/trainjob-apiserver/artifacts"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/certs"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/controller"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/generated/clientset/versioned"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/version"
)

// serverName is also the name of the Service and of the Lease.
const serverName = "trainjob-apiserver"

type server struct {
	options          *Options
	host             *host
	storage          *Storage
	mutatingPolicies mutatingPolicies
	registry         *registry.Registry
	generic          *genericapiserver.GenericAPIServer
}

// Run serves until ctx ends or a part fails. It then stops the controller,
// drains requests and closes the store, in that order.
func Run(ctx context.Context, o *Options) error {
	klog.InfoS("Starting", "version", version.Get())
	h, err := newHost(o.Kubeconfig)
	if err != nil {
		return err
	}
	// Nothing listens until the CRDs and the store have been checked.
	if err := h.refuseTrainerCRDs(ctx); err != nil {
		return err
	}
	storage, err := o.Storage.Open(ctx, h.config, o.Namespace)
	if err != nil {
		return err
	}
	defer storage.Close()

	s := &server{options: o, host: h, storage: storage}
	if err := s.build(ctx); err != nil {
		return err
	}
	defer s.registry.Destroy()
	return s.run(ctx)
}

func (s *server) build(ctx context.Context) error {
	o := s.options
	c := genericapiserver.NewConfig(install.Codecs)
	factory := informers.NewSharedInformerFactory(s.host.client, 0)
	self := &loopback{}
	c.LoopbackClientConfig = self.config()
	c.BuildHandlerChainFunc = handlerChain
	applyOpenAPI(c)
	for _, apply := range []func() error{
		func() error { return o.Generic.ApplyTo(c) },
		func() error { return s.storage.ApplyTo(c) },
		func() error { return s.applyServing(ctx, c) },
		func() error { return applyAuthentication(ctx, c, o.Kubeconfig) },
		func() error { return applyAuthorization(c, s.host) },
		func() error { return o.Audit.ApplyTo(c) },
		func() error { return o.Features.ApplyTo(c, s.host.client, factory) },
		func() error { return s.applyAdmission(ctx, c, factory) },
	} {
		if err := apply(); err != nil {
			return err
		}
	}
	var err error
	if s.generic, err = c.Complete(factory).New(serverName, genericapiserver.NewEmptyDelegate()); err != nil {
		return err
	}
	self.handler = s.generic.Handler

	s.registry, err = registry.New(registry.Options{RESTOptions: c.RESTOptionsGetter, Render: s.renderSettings(), Host: s.host.client, HostMetadata: s.host.metadata})
	if err != nil {
		return err
	}
	return s.generic.InstallAPIGroup(apiGroup(s.registry))
}

// handlerChain is the library's filters, with ours innermost.
func handlerChain(api http.Handler, c *genericapiserver.Config) http.Handler {
	// Only the chain repeats a question that the host has answered. The create
	// that an apply implies, and a policy's checks, keep the exact authorizer.
	chain := *c
	chain.Authorization.Authorizer = anyNameFirst(c.Authorization.Authorizer)
	return genericapiserver.DefaultBuildHandlerChain(withDocumentCheck(withWatchBatching(api), c.MaxRequestBodyBytes), &chain)
}

// applyServing opens the port, with a certificate of our own unless the operator gave one.
func (s *server) applyServing(ctx context.Context, c *genericapiserver.Config) error {
	o := s.options
	if o.Serving.ServerCert.CertKey.CertFile == "" {
		var apiServices []string
		for _, served := range install.Scheme.PrioritizedVersionsForGroup(trainer.GroupName) {
			apiServices = append(apiServices, apiServiceName(served))
		}
		manager, err := certs.New(ctx, certs.Options{
			Core:         s.host.client.CoreV1(),
			Registration: s.host.registration,
			Namespace:    o.Namespace,
			Service:      serverName,
			APIServices:  apiServices,
			Lifetime:     o.CertificateLifetime,
		})
		if err != nil {
			return err
		}
		go manager.Run(ctx)
		o.Serving.ServerCert.GeneratedCert = manager
	}
	return o.Serving.ApplyTo(&c.SecureServing)
}

func (s *server) renderSettings() render.Settings {
	return render.Settings{ProgressURL: s.options.ProgressURL}
}

func (s *server) run(parent context.Context) error {
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	var background sync.WaitGroup
	start := func(work func(context.Context) error) {
		background.Go(func() {
			if err := work(ctx); err != nil {
				stop(err)
			}
		})
	}

	// The library leaves this hook to its caller, and would be ready while cold caches answer 429.
	warm := make(chan struct{})
	s.generic.AddPostStartHookOrDie("storage-readiness", func(hook genericapiserver.PostStartHookContext) error {
		defer close(warm)
		return s.generic.StorageReadinessHook.Hook(hook)
	})
	s.generic.AddPreShutdownHookOrDie("stop-controller", func() error {
		background.Wait()
		return nil
	})
	start(s.storage.Run)
	start(s.mutatingPolicies.failOnChange)
	start(func(ctx context.Context) error {
		select {
		case <-warm:
		case <-ctx.Done():
			return nil
		}
		// The embedded store admits one process, which needs no lease to know that it is alone.
		if s.options.Storage.Embedded() {
			return s.lead(ctx)
		}
		return whileElected(ctx, s.host.client, s.options.Namespace, s.lead)
	})

	if err := s.generic.PrepareRun().RunWithContext(ctx); err != nil || parent.Err() != nil {
		return err
	}
	return context.Cause(ctx)
}

// lead does the work that only one replica may do, until ctx ends.
func (s *server) lead(ctx context.Context) error {
	client, err := versioned.NewForConfig(s.generic.LoopbackClientConfig)
	if err != nil {
		return err
	}
	var chores sync.WaitGroup
	defer chores.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	chores.Go(func() { s.registry.CollectRevisions(ctx) })
	if s.options.InstallRuntimes {
		installer := runtimeInstaller{
			files:      artifacts.Runtimes,
			storeID:    s.storage.ID(),
			runtimes:   client.TrainerV1alpha1().ClusterTrainingRuntimes(),
			jobs:       client.TrainerV1alpha1().TrainJobs(""),
			configMaps: s.host.client.CoreV1().ConfigMaps(s.options.Namespace),
		}
		chores.Go(func() { installer.run(ctx) })
	}

	jobs, err := controller.New(controller.Options{
		Jobs:   s.registry.Jobs(),
		Pinned: s.registry.Pinned,
		Client: client,
		Host:   s.host.config,
		Render: s.renderSettings(),
	})
	if err != nil {
		return fmt.Errorf("starting the controller: %w", err)
	}
	return jobs.Run(ctx)
}
