package apiserver

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/initializer"
	"k8s.io/apiserver/pkg/admission/plugin/resourcequota"
	quota "k8s.io/apiserver/pkg/quota/v1/generic"
	genericapiserver "k8s.io/apiserver/pkg/server"
	genericoptions "k8s.io/apiserver/pkg/server/options"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/informers"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/reapply"
)

// newAdmissionOptions returns the plugins that the host would run for a CRD.
// It runs none for an aggregated API.
func newAdmissionOptions() *genericoptions.AdmissionOptions {
	o := genericoptions.NewAdmissionOptions()
	// Last, so that a request that is refused uses no quota.
	resourcequota.Register(o.Plugins)
	o.RecommendedPluginOrder = append(o.RecommendedPluginOrder, resourcequota.PluginName)
	return o
}

func (s *server) applyAdmission(ctx context.Context, c *genericapiserver.Config, factory informers.SharedInformerFactory) error {
	o := s.options.Admission
	var err error
	if s.mutatingPolicies, err = discoverMutatingPolicies(ctx, s.host); err != nil {
		return err
	}
	if err := s.mutatingPolicies.applyTo(o, factory); err != nil {
		return err
	}
	parameters, err := dynamic.NewForConfig(s.host.config)
	if err != nil {
		return err
	}
	err = o.ApplyTo(c, unsharedParameters{factory}, s.host.client, parameters, c.FeatureGate, c.EffectiveVersion, objectCountQuota{})
	if err != nil {
		return err
	}
	c.AdmissionControl = admission.NewChainHandler(reapply.KeepEmptyObjects{}, newJobSetGate(ctx, s.host), c.AdmissionControl)
	return nil
}

// objectCountQuota configures the quota plugin, which by itself counts objects of any resource.
type objectCountQuota struct{}

func (objectCountQuota) Initialize(plugin admission.Interface) {
	if wants, ok := plugin.(initializer.WantsQuotaConfiguration); ok {
		wants.SetQuotaConfiguration(quota.NewConfiguration(nil, nil))
	}
}

// unsharedParameters makes the policy plugins run an informer of their own for
// each kind of parameter. In the shared factory, a kind that we may not read
// would fail readiness, even for a policy about other resources; and an informer
// stopped with its last policy would serve stale parameters to the next one.
type unsharedParameters struct {
	informers.SharedInformerFactory
}

func (unsharedParameters) ForResource(schema.GroupVersionResource) (informers.GenericInformer, error) {
	return nil, errors.ErrUnsupported
}
