package apiserver

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	openapinamer "k8s.io/apiserver/pkg/endpoints/openapi"
	genericapiserver "k8s.io/apiserver/pkg/server"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/openapi"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/version"
)

func applyOpenAPI(c *genericapiserver.Config) {
	namer := openapinamer.NewDefinitionNamer(install.Scheme)
	c.OpenAPIConfig = genericapiserver.DefaultOpenAPIConfig(openapi.Definitions, namer)
	c.OpenAPIConfig.Info.Title, c.OpenAPIConfig.Info.Version = serverName, version.Get()
	c.OpenAPIV3Config = genericapiserver.DefaultOpenAPIV3Config(openapi.Definitions, namer)
	c.OpenAPIV3Config.Info.Title, c.OpenAPIV3Config.Info.Version = serverName, version.Get()
}

// apiGroup serves every version from the one registry.
func apiGroup(r *registry.Registry) *genericapiserver.APIGroupInfo {
	group := genericapiserver.NewDefaultAPIGroupInfo(trainer.GroupName, install.Scheme, metav1.ParameterCodec, install.Codecs)
	// The call above makes codecs of its own, whatever it is given.
	group.NegotiatedSerializer = servedFormats(group.NegotiatedSerializer)
	for _, served := range group.PrioritizedVersions {
		group.VersionedResourcesStorageMap[served.Version] = r.Storage(served.Version)
	}
	return &group
}

// formats is a serializer with its own choice of media types.
type formats struct {
	runtime.NegotiatedSerializer
	mediaTypes []runtime.SerializerInfo
}

func (f formats) SupportedMediaTypes() []runtime.SerializerInfo { return f.mediaTypes }

func servedFormats(all runtime.NegotiatedSerializer) formats {
	served := formats{NegotiatedSerializer: all}
	for _, info := range all.SupportedMediaTypes() {
		switch info.MediaType {
		case runtime.ContentTypeProtobuf:
			// Our types have no protobuf form, which the library finds out only after agreeing to it.
			continue
		case runtime.ContentTypeJSON:
			info.Serializer = fastJSON{info.Serializer}
		}
		served.mediaTypes = append(served.mediaTypes, info)
	}
	return served
}
