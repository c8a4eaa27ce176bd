package validation

import (
	"slices"
	"testing"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha2"
)

func TestValidateQuantities(t *testing.T) {
	const limits = "spec.trainer.resourcesPerNode.limits"
	for document, want := range map[string][]string{
		`spec: {trainer: {resourcesPerNode: {limits: {cpu: 0.5, memory: " 4Gi", a/b: 1e3, gone: null, $patch: replace}}}}`: nil,
		`spec: {trainer: {resourcesPerNode: {limits: {cpu: two, memory: 4GB}}}}`:                                           {limits + "[cpu]", limits + "[memory]"},
		`{"spec": {"trainer": {"resourcesPerNode": {"limits": {"cpu": 1e-999999999}}}}}`:                                   {limits + "[cpu]"},
		`[{"op": "add", "path": "/spec/trainer/resourcesPerNode/limits/a~1b", "value": "1e999999999"}]`:                    {limits + "[a/b]"},
		`[{"op": "remove", "path": "/spec/trainer/resourcesPerNode/limits/cpu"}, 7]`:                                       nil,
		`spec: {patches: [{}, {jobs: [{pod: {volumes: [{emptyDir: {sizeLimit: 1gb}}]}}]}]}`:                                {"spec.patches[1].jobs[0].pod.volumes[0].emptyDir.sizeLimit"},
		`{metadata: {labels: {sizeLimit: big}}, spec: {trainer: {args: [1e-999999999], limits: {cpu: x}}}}`:                nil,
		`{"spec": `: nil,
	} {
		var got []string
		for _, err := range ValidateQuantities([]byte(document), &v1alpha2.TrainJob{}) {
			got = append(got, err.Field)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got errors at %q, want %q", document, got, want)
		}
	}
}
