package validation

import (
	"encoding/json"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha2"
)

func TestValidateDocument(t *testing.T) {
	const limits = "spec.trainer.resourcesPerNode.limits"
	// Each error must begin with the text that is wanted.
	for document, want := range map[string][]string{
		`spec: {trainer: {resourcesPerNode: {limits: {cpu: 0.5, memory: " 4Gi", a/b: 1e3, gone: null, $patch: replace}}}}`: nil,
		`spec: {trainer: {resourcesPerNode: {limits: {cpu: two, memory: 4GB}}}}`:                                           {limits + "[cpu]:", limits + "[memory]:"},
		`{spec: {trainer: {resourcesPerNode: {limits: {cpu: two}}}}}`:                                                      {limits + "[cpu]:"},
		`{"spec": {"trainer": {"resourcesPerNode": {"limits": {"cpu": 1e-999999999, "cpu": 1}}}}}`:                         {limits + "[cpu]:"},
		`[{"op": "add", "path": "/spec/trainer/resourcesPerNode/limits/a~1b", "value": "1e999999999"}]`:                    {limits + "[a/b]:"},
		`[{"op": "remove", "path": "/spec/trainer/numNodes"}, {"op": "add", "path": "/no/such/field", "value": 1}, {}]`:    nil,
		`[{"op": "add", "path": "/spec/trainer/args/-", "value": 1}]`:                                                      {"spec.trainer.args[-]: Invalid value: 1: must be a string"},
		`spec: {patches: [{}, {jobs: [{pod: {volumes: [{emptyDir: {sizeLimit: 1gb}}]}}]}]}`:                                {"spec.patches[1].jobs[0].pod.volumes[0].emptyDir.sizeLimit:"},
		`{metadata: {labels: {sizeLimit: big}}, spec: {trainer: {args: ["1e-999999999"], limits: {cpu: x}}}}`:              nil,
		`spec: {trainer: {numProcPerNode: auto}}`:                                                                          {`spec.trainer.numProcPerNode: Invalid value: "auto": must be an integer, without quotes; leave it out`},
		`spec: {trainer: {numNodes: 1.5, numProcPerNode: 2147483648}}`:                                                     {"spec.trainer.numNodes: Invalid value: 1.5: must be an integer", "spec.trainer.numProcPerNode: Invalid value: 2147483648: must be an integer within ±2147483647"},
		`{"spec": {"activeDeadlineSeconds": 9223372036854775807, "trainer": {"numNodes": 2.0}}}`:                           nil,
		`spec: {runtimeRef: torch, suspend: "true"}`:                                                                       {`spec.runtimeRef: Invalid value: "torch": must be an object`, `spec.suspend: Invalid value: "true": must be true or false`},
		`spec: {trainer: {command: python, env: [{name: DEBUG, value: true}]}}`:                                            {`spec.trainer.command: Invalid value: "python": must be a list`, "spec.trainer.env[0].value: Invalid value: true: must be a string"},
		`{"spec": `: nil,
		``:          nil,
	} {
		expectDocumentErrors(t, document, &v1alpha2.TrainJob{}, want...)
	}
}

func TestValidateDocumentRefusesTorchProcesses(t *testing.T) {
	const refused = "spec.mlPolicy.torch.numProcPerNode: Forbidden"
	target := &v1alpha2.TrainingRuntime{}
	expectDocumentErrors(t, `spec: {mlPolicy: {torch: {numProcPerNode: auto}}}`, target, refused)
	expectDocumentErrors(t, `[{"op": "add", "path": "/spec/mlPolicy/torch/numProcPerNode", "value": 2}]`, target, refused)
	// This is how kubectl apply removes it.
	expectDocumentErrors(t, `spec: {mlPolicy: {torch: {numProcPerNode: null}, mpi: {numProcPerNode: 2}}}`, target)
}

func expectDocumentErrors(t *testing.T, document string, target runtime.Object, want ...string) {
	t.Helper()
	got := ValidateDocument([]byte(document), target)
	matches := len(got) == len(want)
	for i := 0; matches && i < len(got); i++ {
		matches = strings.HasPrefix(got[i].Error(), want[i])
	}
	if !matches {
		t.Errorf("%s: got %q, want %q", document, got, want)
	}
}

// FuzzValidateDocument holds that nothing is refused that decoding would take, quantities aside.
func FuzzValidateDocument(f *testing.F) {
	f.Add(`{"metadata":{"name":"a","creationTimestamp":null,"managedFields":[{"fieldsV1":{"f:spec":{}}}]},"spec":{"suspend":true,"trainer":{"numNodes":-2147483648,"args":["a"]}}}`)
	f.Add(`[{"op":"add","path":"/metadata/name/x/y","value":[{}]}]`)
	f.Fuzz(func(t *testing.T, document string) {
		errs := ValidateDocument([]byte(document), &v1alpha2.TrainJob{})
		if len(errs) > 0 && !strings.Contains(errs[0].Detail, "exponent") && json.Unmarshal([]byte(document), &v1alpha2.TrainJob{}) == nil {
			t.Errorf("decodes, but is refused: %v", errs)
		}
	})
}
