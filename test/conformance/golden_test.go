// Package conformance holds black-box cases for any server of this API, with
// model-labelled expectations. The tests play them on a cluster, and keep what
// each accepted case renders in golden/, for reviewers to read.
package conformance

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/manifest"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func allCases(t *testing.T) (paths []string) {
	for _, folder := range []string{"parity", "faults"} {
		cases, err := filepath.Glob(filepath.Join(folder, "*.yaml"))
		if err != nil || len(cases) == 0 {
			t.Fatalf("no cases in %s: %v", folder, err)
		}
		paths = append(paths, cases...)
	}
	return paths
}

func acceptedCases(t *testing.T) []string {
	return slices.DeleteFunc(allCases(t), func(path string) bool {
		return !bytes.Contains(readFile(t, path), []byte("# expect: accept\n"))
	})
}

func TestGolden(t *testing.T) {
	for _, path := range acceptedCases(t) {
		t.Run(path, func(t *testing.T) { compareWithGolden(t, path) })
	}
}

func compareWithGolden(t *testing.T, path string) {
	job, rt := manifest.Read(t, path)
	plan, errs := render.Render(job, &rt.Spec, render.Settings{ProgressURL: render.DefaultProgressURL})
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	var got bytes.Buffer
	for _, warning := range plan.Warnings {
		fmt.Fprintf(&got, "# Warning: %s\n", warning)
	}
	for _, object := range plan.Objects() {
		document, err := yaml.Marshal(object)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&got, "---\n%s", document)
	}

	golden := filepath.Join("golden", filepath.Base(path))
	if *update {
		if err := os.WriteFile(golden, got.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(string(readFile(t, golden)), got.String()); diff != "" {
		t.Errorf("%s differs (-want +got); if that is intended, run go test ./test/conformance -run Golden -update\n%s", golden, diff)
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}
