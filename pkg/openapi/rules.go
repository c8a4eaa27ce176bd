package openapi

import (
	"path"
	"reflect"

	"k8s.io/kube-openapi/pkg/common"
	"k8s.io/kube-openapi/pkg/validation/spec"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
)

// addJobSetRules adds the enums, defaults and bounds that JobSet states in
// kubebuilder markers, which our generator does not read.
func addJobSetRules(definitions map[string]common.OpenAPIDefinition) {
	edit := editor(definitions, "sigs.k8s.io/jobset/api/jobset/v1alpha2")
	edit("DependsOn", "status", oneOf("", jobsetv1alpha2.DependencyReady, jobsetv1alpha2.DependencyComplete))
	edit("SuccessPolicy", "operator", oneOf("", jobsetv1alpha2.OperatorAll, jobsetv1alpha2.OperatorAny))
	edit("StartupPolicy", "startupPolicyOrder", oneOf("", jobsetv1alpha2.AnyOrder, jobsetv1alpha2.InOrder))
	edit("FailurePolicy", "restartStrategy", oneOf(jobsetv1alpha2.Recreate,
		jobsetv1alpha2.Recreate, jobsetv1alpha2.BlockingRecreate, jobsetv1alpha2.InPlaceRestart))
	edit("FailurePolicyRule", "action", oneOf("",
		jobsetv1alpha2.FailJobSet, jobsetv1alpha2.RestartJobSet, jobsetv1alpha2.RestartJobSetAndIgnoreMaxRestarts,
		jobsetv1alpha2.RestartJob, jobsetv1alpha2.RestartJobAndIgnoreMaxRestarts))
	edit("VolumeRetentionPolicy", "whenDeleted", oneOf(jobsetv1alpha2.RetentionPolicyDelete,
		jobsetv1alpha2.RetentionPolicyDelete, jobsetv1alpha2.RetentionPolicyRetain))
	edit("VolumeClaimPolicy", "templates", func(s *spec.Schema) { s.WithMaxItems(50) })
}

// addStringEnums lists the values of our fields that are plain strings in Go.
// The generator finds enums only in named types.
func addStringEnums(definitions map[string]common.OpenAPIDefinition) {
	for _, version := range install.Versions {
		edit := editor(definitions, path.Join(reflect.TypeFor[trainer.TrainJob]().PkgPath(), version.Version))
		edit("TrainJobSpec", "managedBy", oneOf(trainer.ManagedByController, trainer.ManagedByController, trainer.ManagedByMultiKueue))
		edit("RuntimeRef", "apiGroup", oneOf(trainer.GroupName, trainer.GroupName))
		edit("RuntimeRef", "kind", oneOf(trainer.ClusterTrainingRuntimeKind, trainer.ClusterTrainingRuntimeKind, trainer.TrainingRuntimeKind))
	}
}

// editor changes fields of the types of one Go package.
func editor(definitions map[string]common.OpenAPIDefinition, goPackage string) func(typeName, field string, change func(*spec.Schema)) {
	return func(typeName, field string, change func(*spec.Schema)) {
		properties := definitions[modelName(goPackage+"."+typeName)].Schema.Properties
		property := properties[field]
		change(&property)
		properties[field] = property
	}
}

// oneOf makes a field an enum. An empty byDefault means that it has no default.
func oneOf[T ~string](byDefault T, values ...T) func(*spec.Schema) {
	return func(s *spec.Schema) {
		s.Default = nil
		if byDefault != "" {
			s.Default = string(byDefault)
		}
		for _, value := range values {
			s.Enum = append(s.Enum, string(value))
		}
	}
}
