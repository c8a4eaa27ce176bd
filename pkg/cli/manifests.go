package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/cli-runtime/pkg/resource"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	trainervalidation "github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/validation"
)

var ownKinds = []string{trainer.TrainJobKind, trainer.TrainingRuntimeKind, trainer.ClusterTrainingRuntimeKind}

// manifest is a job or a runtime from a file.
type manifest struct {
	source          string
	kind            schema.GroupVersionKind
	namespace, name string
	// object is of the internal version, or nil if err says why it cannot be read.
	object runtime.Object
	err    error
}

// readManifests returns the jobs and runtimes among the files, and the errors
// of the documents that could not be parsed at all.
func (p *plugin) readManifests(files *resource.FilenameOptions) ([]*manifest, []error) {
	namespace, explicit, err := p.namespace()
	if err != nil {
		return nil, []error{err}
	}
	var manifests []*manifest
	err = resource.NewLocalBuilder().Unstructured().ContinueOnError().FilenameParam(false, files).Flatten().Do().
		Visit(func(info *resource.Info, err error) error {
			if err != nil {
				return err
			}
			m := &manifest{source: info.Source, kind: info.Object.GetObjectKind().GroupVersionKind(), name: info.Name}
			if m.kind.Group != trainer.GroupName && !slices.Contains(ownKinds, m.kind.Kind) {
				return nil
			}
			manifests = append(manifests, m)
			if m.kind.Kind != trainer.ClusterTrainingRuntimeKind {
				m.namespace = cmp.Or(info.Namespace, namespace)
			}
			if explicit && m.namespace != "" && m.namespace != namespace {
				m.err = fmt.Errorf("its namespace %q does not match --namespace=%s", m.namespace, namespace)
				return nil
			}
			m.object, m.err = m.decode(info.Object)
			return nil
		})
	var several utilerrors.Aggregate
	if errors.As(err, &several) {
		return manifests, utilerrors.Flatten(several).Errors()
	}
	if err != nil {
		return manifests, []error{err}
	}
	return manifests, nil
}

// decode reads a document as the server does for kubectl: strictly, with defaults.
func (m *manifest) decode(document runtime.Object) (runtime.Object, error) {
	if !slices.Contains(install.Versions, m.kind.GroupVersion()) || !slices.Contains(ownKinds, m.kind.Kind) {
		return nil, fmt.Errorf("no matches for kind %q in version %q: the kinds are %v, in %v", m.kind.Kind, m.kind.GroupVersion(), ownKinds, install.Versions)
	}
	data, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	target, err := install.Scheme.New(m.kind)
	if err != nil {
		return nil, err
	}
	if errs := trainervalidation.ValidateDocument(data, target); len(errs) > 0 {
		return nil, errs.ToAggregate()
	}
	decoded, err := runtime.Decode(strictDecoder, data)
	if err != nil {
		return nil, err
	}
	metadata, err := meta.Accessor(decoded)
	if err != nil {
		return nil, err
	}
	metadata.SetNamespace(m.namespace)
	if prefix := metadata.GetGenerateName(); m.name == "" && prefix != "" {
		// The server's suffix is random. A fixed one keeps the output reproducible.
		const suffix = "xxxxx"
		m.name = prefix[:min(len(prefix), validation.DNS1123LabelMaxLength-len(suffix))] + suffix
		metadata.SetName(m.name)
	}
	return decoded, nil
}

var strictDecoder = serializer.NewCodecFactory(install.Scheme, serializer.EnableStrict).UniversalDecoder()
