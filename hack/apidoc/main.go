// Command apidoc writes what is derived from the OpenAPI definitions: the API
// reference, and the schema from which apply configurations are generated.
package main

import (
	"encoding/json"
	"flag"
	"log"
	"os"

	"k8s.io/kube-openapi/pkg/common"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/openapi"
)

const refPrefix = "#/definitions/"

func main() {
	schemaPath := flag.String("schema", "", "file to write the Swagger document to")
	referencePath := flag.String("reference", "", "file to write the Markdown reference to")
	flag.Parse()
	if err := write(*schemaPath, *referencePath); err != nil {
		log.Fatal(err)
	}
}

func write(schemaPath, referencePath string) error {
	schemas := spec.Definitions{}
	for name, definition := range openapi.Definitions(func(name string) spec.Ref { return spec.MustCreateRef(refPrefix + name) }) {
		schemas[name] = definition.Schema
		if v2, ok := definition.Schema.Extensions[common.ExtensionV2Schema].(spec.Schema); ok {
			schemas[name] = v2
		}
	}
	swagger, err := json.Marshal(&spec.Swagger{SwaggerProps: spec.SwaggerProps{
		Swagger:     "2.0",
		Info:        &spec.Info{InfoProps: spec.InfoProps{Title: "trainjob-apiserver", Version: "unversioned"}},
		Definitions: schemas,
	}})
	if err != nil {
		return err
	}
	if err := os.WriteFile(schemaPath, swagger, 0o600); err != nil {
		return err
	}
	return os.WriteFile(referencePath, []byte(reference(schemas)), 0o600)
}
