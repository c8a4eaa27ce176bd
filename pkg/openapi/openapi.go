// Package openapi supplies the OpenAPI definitions of the served types: the
// generated ones, completed with what the generator cannot see.
package openapi

import (
	"strings"

	"k8s.io/kube-openapi/pkg/common"
	"k8s.io/kube-openapi/pkg/util"
	"k8s.io/kube-openapi/pkg/validation/spec"

	generated "github.com/trainjob-apiserver/trainjob-apiserver/pkg/generated/openapi"
)

// Definitions is a common.GetOpenAPIDefinitions for every served type.
func Definitions(ref common.ReferenceCallback) map[string]common.OpenAPIDefinition {
	definitions := map[string]common.OpenAPIDefinition{}
	for name, definition := range generated.GetOpenAPIDefinitions(func(name string) spec.Ref { return ref(modelName(name)) }) {
		for i, dependency := range definition.Dependencies {
			definition.Dependencies[i] = modelName(dependency)
		}
		definitions[modelName(name)] = definition
	}
	addJobSetRules(definitions)
	addStringEnums(definitions)
	return definitions
}

// modelName mends the names of JobSet's types, which are Go import paths. One
// slash in a reference breaks the host's merged OpenAPI for all its clients.
func modelName(name string) string {
	if strings.Contains(name, "/") {
		return util.ToRESTFriendlyName(name)
	}
	return name
}
