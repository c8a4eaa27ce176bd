package template

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// The generators expect these two of every API package. This one has no kinds
// and joins no scheme: the served versions call its conversions directly.
var (
	// SchemeGroupVersion is not served.
	SchemeGroupVersion = schema.GroupVersion{Group: trainer.GroupName, Version: "template"}

	localSchemeBuilder runtime.SchemeBuilder
)
