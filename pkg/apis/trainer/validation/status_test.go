package validation

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// The rules for specs are tested where they come together, in pkg/render.
func TestValidateTrainJobStatusUpdate(t *testing.T) {
	type status = trainer.TrainJobStatus
	now := metav1.Now()
	conditions := func(types ...string) (s status) {
		for _, name := range types {
			s.Conditions = append(s.Conditions, metav1.Condition{Type: name, Status: metav1.ConditionTrue, Reason: "Test", LastTransitionTime: now})
		}
		return s
	}
	report := func(percent int32, metrics ...trainer.Metric) status {
		return status{TrainerStatus: &trainer.TrainerStatus{LastUpdatedTime: now, ProgressPercentage: &percent, Metrics: metrics}}
	}
	for name, tc := range map[string]struct {
		managedBy     string
		before, after status
		want          string
	}{
		"finish":               {after: conditions("Complete")},
		"unfinish":             {before: conditions("Complete"), want: "must keep its Complete condition"},
		"flip":                 {before: conditions("Failed"), after: conditions("Complete"), want: "must keep its Failed condition"},
		"both":                 {after: conditions("Complete", "Failed"), want: "may not both be true"},
		"MultiKueue's retry":   {managedBy: trainer.ManagedByMultiKueue, before: conditions("Failed")},
		"repeated condition":   {after: conditions("A", "A"), want: "status.conditions[1]"},
		"nine conditions":      {after: conditions(strings.Split("ABCDEFGHI", "")...), want: "status.conditions: Too many"},
		"negative count":       {after: status{JobsStatus: []trainer.JobStatus{{Name: "node", Active: -1}}}, want: "status.jobsStatus[0].active"},
		"repeated job":         {after: status{JobsStatus: []trainer.JobStatus{{Name: "node"}, {Name: "node"}}}, want: "status.jobsStatus[1].name"},
		"report":               {after: report(100, trainer.Metric{Name: strings.Repeat("é", 64), Value: "1"})},
		"report without time":  {after: status{TrainerStatus: &trainer.TrainerStatus{}}, want: "lastUpdatedTime"},
		"101 percent":          {after: report(101), want: "progressPercentage"},
		"101 percent, as kept": {before: report(101), after: report(101)},
		"empty metric":         {after: report(1, trainer.Metric{Name: "loss"}), want: "metrics[0].value: Required"},
		"long metric":          {after: report(1, trainer.Metric{Name: strings.Repeat("a", 65), Value: "1"}), want: "metrics[0].name: Too long"},
		"257 metrics":          {after: report(1, slices.Repeat([]trainer.Metric{{Name: "a", Value: "1"}}, 257)...), want: "metrics: Too many"},
	} {
		t.Run(name, func(t *testing.T) {
			spec := trainer.TrainJobSpec{ManagedBy: tc.managedBy}
			errs := ValidateTrainJobStatusUpdate(&trainer.TrainJob{Spec: spec, Status: tc.after}, &trainer.TrainJob{Spec: spec, Status: tc.before})
			if (tc.want == "") != (len(errs) == 0) || !strings.Contains(fmt.Sprint(errs), tc.want) {
				t.Errorf("got %v, want %q", errs, tc.want)
			}
		})
	}
}
