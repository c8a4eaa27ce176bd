package openapi

import (
	"strings"
	"testing"

	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
)

func TestEveryReachableFieldIsNamedWellAndDescribed(t *testing.T) {
	definitions := Definitions(spec.MustCreateRef)
	seen := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		if seen[name] {
			return
		}
		seen[name] = true
		definition, found := definitions[name]
		if !found || strings.Contains(name, "/") {
			t.Errorf("%s: defined = %v; want a definition whose name has no slash", name, found)
		}
		for field, schema := range definition.Schema.Properties {
			if schema.Description == "" {
				t.Errorf("%s.%s has no description", name, field)
			}
			if schema.Items != nil {
				schema = *schema.Items.Schema
			}
			if ref := schema.Ref.String(); ref != "" {
				visit(ref)
			}
		}
		for _, dependency := range definition.Dependencies {
			visit(dependency)
		}
	}
	for _, version := range install.Versions {
		for kind := range install.Scheme.KnownTypes(version) {
			if !strings.Contains(kind, "Train") {
				continue
			}
			name, err := install.Scheme.ToOpenAPIDefinitionName(version.WithKind(kind))
			if err != nil {
				t.Fatal(err)
			}
			visit(name)
		}
	}
	if container := "io.k8s.api.core.v1.Container"; !seen[container] {
		t.Errorf("the schema does not reach %s", container)
	}
}
