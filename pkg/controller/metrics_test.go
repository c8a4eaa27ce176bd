package controller

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/component-base/metrics/legacyregistry"
	"k8s.io/component-base/metrics/testutil"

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

func TestJobsAreCountedWhenScraped(t *testing.T) {
	l := newLedger()
	l.open(situation(func(r *record) { r.job.Spec.RuntimeRef.Name = "torch" }))
	jobsCollector.ledger.Store(l)
	defer jobsCollector.ledger.Store(nil)

	want := `
# HELP trainjob_jobs [ALPHA] Number of TrainJobs by phase and runtime. Only the elected replica reports it.
# TYPE trainjob_jobs gauge
trainjob_jobs{phase="Running",runtime="torch"} 1
`
	if err := testutil.GatherAndCompare(legacyregistry.DefaultGatherer, strings.NewReader(want), "trainjob_jobs"); err != nil {
		t.Error(err)
	}
}
