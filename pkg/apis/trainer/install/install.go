// Package install puts every version of the API into one scheme, and says
// which is preferred and which is stored.
package install

import (
	"fmt"
	"slices"
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha2"
)

var (
	// Versions are the served versions, the preferred one first.
	Versions = []schema.GroupVersion{v1alpha1.SchemeGroupVersion, v1alpha2.SchemeGroupVersion}

	// StorageVersion is the version in which objects are written to etcd.
	StorageVersion = v1alpha1.SchemeGroupVersion

	// Scheme knows this group, and the generic types that a server of it sends.
	Scheme = newScheme()

	// Codecs encode and decode what Scheme knows.
	Codecs = serializer.NewCodecFactory(Scheme, serializer.WithStreamingCollectionEncodingToJSON())
)

// StorageCodec reads any version as the internal one, and writes StorageVersion as JSON.
func StorageCodec() runtime.Codec {
	return Codecs.LegacyCodec(StorageVersion)
}

// jobFields can be used in a field selector on TrainJobs.
var jobFields = []string{
	"metadata.name", "metadata.namespace", "spec.runtimeRef.kind", "spec.runtimeRef.name", "spec.suspend", "status.phase",
}

func convertJobField(label, value string) (string, string, error) {
	if !slices.Contains(jobFields, label) {
		return "", "", fmt.Errorf("field label not supported: %q; use one of %s", label, strings.Join(jobFields, ", "))
	}
	return label, value, nil
}

func newScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(trainer.AddToScheme(scheme))
	utilruntime.Must(v1alpha1.AddToScheme(scheme))
	utilruntime.Must(v1alpha2.AddToScheme(scheme))
	utilruntime.Must(scheme.SetVersionPriority(Versions...))
	for _, version := range Versions {
		utilruntime.Must(scheme.AddFieldLabelConversionFunc(version.WithKind(trainer.TrainJobKind), convertJobField))
	}

	// The scale subresource's kind has one version, which doubles as its internal one.
	scheme.AddKnownTypes(autoscalingv1.SchemeGroupVersion, &autoscalingv1.Scale{})
	scheme.AddKnownTypes(schema.GroupVersion{Group: autoscalingv1.GroupName, Version: runtime.APIVersionInternal}, &autoscalingv1.Scale{})

	// The generic server looks for request options, errors and discovery in the core group.
	core := schema.GroupVersion{Version: "v1"}
	metav1.AddToGroupVersion(scheme, core)
	scheme.AddUnversionedTypes(core, &metav1.Status{}, &metav1.APIVersions{}, &metav1.APIGroupList{}, &metav1.APIGroup{}, &metav1.APIResourceList{})
	return scheme
}
