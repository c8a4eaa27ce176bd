package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"
)

const sampleFile = "testdata/render/sample.yaml"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// renderFiles renders a directory of files, with no kubeconfig.
func renderFiles(t *testing.T, files ...string) result {
	t.Helper()
	dir := t.TempDir()
	for i, text := range files {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("%d.yaml", i)), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got := runPlugin(t, "render", "-f", dir)
	got.stderr = strings.ReplaceAll(got.stderr, dir+string(filepath.Separator), "")
	return got
}

func TestRenderFormats(t *testing.T) {
	expect(t, runPlugin(t, "render", "-f", sampleFile, "-o", "name").String(),
		"jobset.jobset.x-k8s.io/llama\nconfigmap/llama-mpi-hostfile\nsecret/llama-mpi-ssh-auth\n")
	expect(t, runPlugin(t, "render", "-f", sampleFile, "-n", "team", "-o", "jsonpath={.items[0].metadata.namespace} {.items[1].data.hostfile}{.items[2].data}{..ownerReferences}").String(),
		"team llama-node-0-0.llama slots=1\nllama-node-0-1.llama slots=1\n")
}

func TestRenderReadsFilesAsKubectlDoes(t *testing.T) {
	sample := string(must(os.ReadFile(sampleFile)))
	job, rt, _ := strings.Cut(sample, "---\n")
	jobJSON, runtimeJSON := string(must(yaml.YAMLToJSON([]byte(job)))), string(must(yaml.YAMLToJSON([]byte(rt))))
	want := renderFiles(t, sample)
	if want.code != 0 || !strings.Contains(want.stdout, "kind: JobSet") {
		t.Fatal(want)
	}
	for name, files := range map[string][]string{
		"two files":       {job, rt},
		"CRLF":            {strings.ReplaceAll(sample, "\n", "\r\n")},
		"BOM":             {"\ufeff" + sample},
		"UTF-16":          {must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample))},
		"empty documents": {"---\n# nothing\n---\n" + sample + "---\n---\n", ""},
		"JSON":            {jobJSON + runtimeJSON},
		"List":            {`{"apiVersion": "v1", "kind": "List", "items": [` + jobJSON + "," + runtimeJSON + "]}"},
		"other kinds":     {sample, "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w, namespace: elsewhere}\n"},
		"other version":   {strings.Replace(job, "v1alpha1", "v1alpha2", 1), strings.Replace(rt, "v1alpha2", "v1alpha1", 1)},
	} {
		t.Run(name, func(t *testing.T) { expect(t, renderFiles(t, files...).String(), want.String()) })
	}
}

func TestRenderRefuses(t *testing.T) {
	sample := string(must(os.ReadFile(sampleFile)))
	for _, c := range []struct{ name, from, to, want string }{
		{"no nodes", "numNodes: 2", "numNodes: 0", "0.yaml: The TrainJob \"llama\" is invalid:\n* spec.trainer.numNodes: Invalid value: 0"},
		{"unknown field", "numNodes", "numnodes", `unknown field "spec.trainer.numnodes"`},
		{"auto", "numNodes: 2", "numProcPerNode: auto", "spec.trainer.numProcPerNode"},
		{"torch processes", "mpi: {}", "torch: {numProcPerNode: 2}", "spec.mlPolicy.torch.numProcPerNode: Forbidden: unknown field"},
		{"bad runtime", "mpi: {}", "numNodes: 0", `TrainJob "llama": not checked, because its runtime in 0.yaml has errors`},
		{"bad label", "name: llama", "name: llama\n  labels: {team: 'a b'}", "metadata.labels"},
		{"no name", "name: llama", "labels: {}", "metadata.name"},
		{"long generated name", "name: llama", "generateName: " + strings.Repeat("a", 50), "metadata.name"},
		{"unknown version", "v1alpha1", "v1", `no matches for kind "TrainJob" in version "trainer.kubeflow.org/v1"`},
		{"misspelt group", "trainer.kubeflow.org/v1alpha1", "kubeflow.org/v1alpha1", `no matches for kind "TrainJob"`},
		{"missing runtime", "    name: small-mpi", "    name: other", `ClusterTrainingRuntime "other" is not among the files, and cannot be read from a cluster: no cluster is configured`},
		{"broken YAML", "numNodes: 2", "numNodes: [", "error parsing 0.yaml"},
		{"nothing of ours", sample, "", "no TrainJob and no runtime"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := renderFiles(t, strings.Replace(sample, c.from, c.to, 1))
			if got.code != 1 || got.stdout != "" || !strings.Contains(got.stderr, c.want) {
				t.Errorf("want exit code 1 and %q, got:\n%v", c.want, got)
			}
		})
	}
}
