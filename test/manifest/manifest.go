// Package manifest reads jobs and runtimes from YAML, for tests that render
// without a server.
package manifest

import (
	"bufio"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
)

var decoder = serializer.NewCodecFactory(install.Scheme, serializer.EnableStrict).UniversalDecoder()

// Read is Parse for files.
func Read(t testing.TB, paths ...string) (*trainer.TrainJob, *trainer.Runtime) {
	t.Helper()
	return Parse(t, Concat(t, paths...))
}

// Concat returns the files' documents, each followed by a separator.
func Concat(t testing.TB, paths ...string) string {
	t.Helper()
	var documents strings.Builder
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		documents.WriteString(string(text) + "\n---\n")
	}
	return documents.String()
}

// Parse returns the last job among the documents, as the server would store it
// in the namespace "team", and the runtime that it names. It passes over the
// kinds of other APIs.
func Parse(t testing.TB, documents string) (*trainer.TrainJob, *trainer.Runtime) {
	t.Helper()
	var job *trainer.TrainJob
	runtimes := map[string]*trainer.Runtime{}
	for reader := yaml.NewYAMLReader(bufio.NewReader(strings.NewReader(documents))); ; {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			t.Fatal(err)
		}
		object, err := runtime.Decode(decoder, document)
		if err != nil && !runtime.IsNotRegisteredError(err) {
			t.Fatalf("%v in:\n%s", err, document)
		}
		switch object := object.(type) {
		case *trainer.TrainJob:
			job = object
		case *trainer.TrainingRuntime:
			object.Namespace = "team"
			runtimes[object.Name] = object
		case *trainer.ClusterTrainingRuntime:
			runtimes[object.Name] = (*trainer.Runtime)(object)
		}
	}
	if job == nil || runtimes[job.Spec.RuntimeRef.Name] == nil {
		t.Fatal("want a TrainJob and the runtime that it names")
	}
	job.Namespace, job.UID = "team", "00000000-0000-0000-0000-000000000001"
	return job, runtimes[job.Spec.RuntimeRef.Name]
}
