package controller

import (
	"slices"
	"testing"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

func TestTransitions(t *testing.T) {
	running := func(r *record) { r.job.Status.Phase = trainer.PhaseRunning }
	quota := condition(trainer.ConditionBlocked, reasonChildRefused)
	for name, test := range map[string]struct {
		before, then []change
		want         []string
	}{
		"nothing":      {[]change{running}, nil, nil},
		"running":      {nil, []change{running}, []string{"Normal Running"}},
		"suspended":    {nil, []change{suspendedForLong}, []string{"Normal Suspended"}},
		"resumed":      {[]change{suspendedForLong}, []change{userResumes, noJobSet, statusWritten}, []string{"Normal Resumed"}},
		"blocked":      {nil, []change{quota}, []string{"Warning TrainJobResourcesCreationFailed"}},
		"same trouble": {[]change{quota}, []change{blocked, statusWritten}, nil},
		"complete":     {nil, []change{jobSetCompleted, statusWritten}, []string{"Normal Complete"}},
		"failed":       {nil, []change{deadline(1), statusWritten}, []string{"Warning Failed"}},
		"MultiKueue's": {nil, []change{running, func(r *record) { r.job.Spec.ManagedBy = trainer.ManagedByMultiKueue }}, nil},
	} {
		var got []string
		for _, n := range transitions(situation(test.before...).job, situation(slices.Concat(test.before, test.then)...).job) {
			got = append(got, n.eventType+" "+n.reason)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
