package controller

import (
	"fmt"
	"testing"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

func TestRuntimeLabelsAreBounded(t *testing.T) {
	var jobs []*trainer.TrainJob
	add := func(runtime string) {
		jobs = append(jobs, situation(func(r *record) { r.job.Spec.RuntimeRef.Name = runtime }).job)
	}
	for i := range 200 {
		add(fmt.Sprint("one-off-", i))
		add("torch")
	}

	counts := countJobs(jobs)
	torch, others := counts[jobLabels{trainer.PhaseRunning, "torch"}], counts[jobLabels{trainer.PhaseRunning, otherRuntimes}]
	if len(counts) != maxRuntimeLabels+1 || torch != 200 || others != 200-(maxRuntimeLabels-1) {
		t.Errorf("got %d series, with %d jobs of torch and %d of others", len(counts), torch, others)
	}
}
