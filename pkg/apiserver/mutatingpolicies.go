package apiserver

import (
	"context"
	"fmt"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating"
	genericoptions "k8s.io/apiserver/pkg/server/options"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

const mutatingPolicyResource = "mutatingadmissionpolicies"

// mutatingPolicies is the version in which the host serves
// MutatingAdmissionPolicies. The library's plugin knows only v1, and on a host
// without that it refuses every write.
type mutatingPolicies struct {
	host *host
	// version is empty if the host has none.
	version schema.GroupVersion
}

func discoverMutatingPolicies(ctx context.Context, h *host) (mutatingPolicies, error) {
	for _, name := range []string{"v1", "v1beta1", "v1alpha1"} {
		version := schema.GroupVersion{Group: admissionv1.GroupName, Version: name}
		if served, err := h.serves(ctx, version.WithResource(mutatingPolicyResource)); served || err != nil {
			return mutatingPolicies{h, version}, err
		}
	}
	return mutatingPolicies{host: h}, nil
}

// applyTo puts informers on the host's version where the plugin looks for its
// own. All versions have the same JSON, so each is decoded into the v1 types.
func (p mutatingPolicies) applyTo(o *genericoptions.AdmissionOptions, factory informers.SharedInformerFactory) error {
	if p.version.Empty() {
		o.DisablePlugins = append(o.DisablePlugins, mutating.PluginName)
		return nil
	}
	o.Decorators = slices.Insert(o.Decorators, 0, admission.Decorator(admission.DecoratorFunc(mutateInMatchedVersion)))
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(p.version,
		&admissionv1.MutatingAdmissionPolicy{}, &admissionv1.MutatingAdmissionPolicyList{},
		&admissionv1.MutatingAdmissionPolicyBinding{}, &admissionv1.MutatingAdmissionPolicyBindingList{})
	metav1.AddToGroupVersion(scheme, p.version)
	config := rest.CopyConfig(p.host.config)
	config.APIPath, config.GroupVersion = "/apis", &p.version
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	client, err := rest.RESTClientFor(config)
	if err != nil {
		return err
	}
	for resource, kind := range map[string]runtime.Object{
		mutatingPolicyResource:            &admissionv1.MutatingAdmissionPolicy{},
		"mutatingadmissionpolicybindings": &admissionv1.MutatingAdmissionPolicyBinding{},
	} {
		factory.InformerFor(kind, func(_ kubernetes.Interface, resync time.Duration) cache.SharedIndexInformer {
			return cache.NewSharedIndexInformer(cache.NewListWatchFromClient(client, resource, "", fields.Everything()), kind, resync, cache.Indexers{})
		})
	}
	return nil
}

// failOnChange returns an error once an upgrade of the host has changed the
// version. The admission chain is fixed at start, so only a restart keeps the
// host's policies in force.
func (p mutatingPolicies) failOnChange(ctx context.Context) error {
	return wait.PollUntilContextCancel(ctx, time.Minute, false, func(ctx context.Context) (bool, error) {
		now, err := discoverMutatingPolicies(ctx, p.host)
		if err != nil {
			klog.ErrorS(err, "Cannot tell whether the host has MutatingAdmissionPolicies")
		} else if now.version != p.version {
			return false, fmt.Errorf("restarting, because the host's version of MutatingAdmissionPolicy changed from %q to %q", p.version.Version, now.version.Version)
		}
		return false, nil
	})
}

// mutateInMatchedVersion lets a policy for one version apply to requests in the
// other. The plugin would convert each result to the request's version, with no
// internal object between, and hand that to the policy's next mutation.
func mutateInMatchedVersion(plugin admission.Interface, name string) admission.Interface {
	if name != mutating.PluginName {
		return plugin
	}
	return matchedVersionMutator{plugin.(admission.MutationInterface)}
}

type matchedVersionMutator struct {
	admission.MutationInterface
}

func (m matchedVersionMutator) Admit(ctx context.Context, request admission.Attributes, o admission.ObjectInterfaces) error {
	return m.MutationInterface.Admit(ctx, request, versionKeeper{o, o.GetObjectConvertor()})
}

type versionKeeper struct {
	admission.ObjectInterfaces
	runtime.ObjectConvertor
}

func (k versionKeeper) GetObjectConvertor() runtime.ObjectConvertor { return k }

func (k versionKeeper) ConvertToVersion(in runtime.Object, _ runtime.GroupVersioner) (runtime.Object, error) {
	return k.ObjectConvertor.ConvertToVersion(in, in.GetObjectKind().GroupVersionKind().GroupVersion())
}
