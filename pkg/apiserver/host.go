package apiserver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	apiregistrationclient "k8s.io/kube-aggregator/pkg/client/clientset_generated/clientset/typed/apiregistration/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha2"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/version"
)

// hostManagedLabel marks an APIService that the host keeps for its own CRDs.
const hostManagedLabel = "kube-aggregator.kubernetes.io/automanaged"

// host is the cluster that the server extends.
type host struct {
	config       *rest.Config
	client       kubernetes.Interface
	metadata     metadata.Interface
	registration apiregistrationclient.ApiregistrationV1Interface
}

func newHost(kubeconfig string) (*host, error) {
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(
		&clientcmd.ClientConfigLoadingRules{ExplicitPath: kubeconfig}, nil).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no host cluster: outside a pod, --kubeconfig must name one")
	} else if err != nil {
		return nil, fmt.Errorf("--kubeconfig: %w", err)
	}
	// Fairness is left to the host's priority and fairness.
	config.QPS = -1
	config.UserAgent = serverName + "/" + version.Get()

	builtin := rest.CopyConfig(config)
	builtin.ContentType = runtime.ContentTypeProtobuf
	h := &host{config: config}
	if h.client, err = kubernetes.NewForConfig(builtin); err != nil {
		return nil, err
	}
	if h.metadata, err = metadata.NewForConfig(config); err != nil {
		return nil, err
	}
	h.registration, err = apiregistrationclient.NewForConfig(builtin)
	return h, err
}

// serves says whether the host has the resource.
func (h *host) serves(ctx context.Context, resource schema.GroupVersionResource) (bool, error) {
	var list metav1.APIResourceList
	err := h.client.Discovery().RESTClient().Get().AbsPath("/apis", resource.Group, resource.Version).Do(ctx).Into(&list)
	if apierrors.IsNotFound(err) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("discovering %s: %w", resource.GroupVersion(), err)
	}
	return slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == resource.Resource }), nil
}

// refuseTrainerCRDs fails if any CRD defines our group. Answering in its place
// would tell the garbage collector that the owners of running JobSets are gone.
func (h *host) refuseTrainerCRDs(ctx context.Context) error {
	crds, err := h.metadata.Resource(schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}).
		List(ctx, metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("looking for Kubeflow Trainer's CRDs: %w", err)
	}
	var found []string
	for _, crd := range crds.Items {
		if schema.ParseGroupResource(crd.Name).Group == trainer.GroupName {
			found = append(found, crd.Name)
		}
	}
	if len(found) == 0 {
		return nil
	}
	if err := h.withdraw(ctx); err != nil && !apierrors.IsNotFound(err) {
		klog.ErrorS(err, "Cannot withdraw the APIServices; see docs/install.md")
	}
	return fmt.Errorf("refusing to serve: Kubeflow Trainer's CRDs are installed (%s). "+
		"Do not delete them, which would delete running jobs; follow docs/migration.md", strings.Join(found, ", "))
}

// withdraw undoes what applying our manifest over CRDs did to the host. Left
// as they are, both APIServices stop every namespace from being deleted.
func (h *host) withdraw(ctx context.Context) error {
	services := h.registration.APIServices()
	added, err := services.Get(ctx, apiServiceName(v1alpha2.SchemeGroupVersion), metav1.GetOptions{})
	if err != nil {
		return err
	}
	shared, err := services.Get(ctx, apiServiceName(v1alpha1.SchemeGroupVersion), metav1.GetOptions{})
	// If we were here first, the jobs are ours and the CRDs must not answer for them.
	if err != nil || shared.Labels[hostManagedLabel] == "" {
		return err
	}
	// The host takes the shared one back by itself, but its discovery stays
	// stale until the object is deleted. It then makes a new one for the CRDs.
	for _, service := range []metav1.Object{shared, added} {
		if err := services.Delete(ctx, service.GetName(), *metav1.NewPreconditionDeleteOptions(string(service.GetUID()))); err != nil {
			return err
		}
	}
	return nil
}

func apiServiceName(version schema.GroupVersion) string {
	return version.Version + "." + version.Group
}
