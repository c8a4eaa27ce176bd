package controller

import (
	"cmp"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/component-base/metrics"
	"k8s.io/component-base/metrics/legacyregistry"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const (
	// maxRuntimeLabels bounds a label whose values users choose. Less used
	// runtimes share otherRuntimes, which is no valid name.
	maxRuntimeLabels = 50
	otherRuntimes    = "(other)"
	// reasonStatusRefused counts errors that, by their nature, reach no condition.
	reasonStatusRefused = "StatusRefused"
)

var (
	jobsDesc = metrics.NewDesc("trainjob_jobs", "Number of TrainJobs by phase and runtime. Only the elected replica reports it.",
		[]string{"phase", "runtime"}, nil, metrics.ALPHA, "")
	jobsCollector = &ledgerCollector{}

	timeToJobSet = metrics.NewHistogram(&metrics.HistogramOpts{
		Name:    "trainjob_time_to_jobset_seconds",
		Help:    "Time from a TrainJob's creation to that of its JobSet.",
		Buckets: metrics.ExponentialBuckets(0.005, 2, 16),
	})
	timeToRunning = metrics.NewHistogram(&metrics.HistogramOpts{
		Name:    "trainjob_time_to_running_seconds",
		Help:    "Time from a TrainJob's creation or resumption to the Running phase.",
		Buckets: metrics.ExponentialBuckets(1, 2, 16),
	})
	reconcileErrors = metrics.NewCounterVec(&metrics.CounterOpts{
		Name: "trainjob_reconcile_errors_total",
		Help: "Failed attempts to write a TrainJob's children or status, by reason.",
	}, []string{"reason"})
)

func init() {
	legacyregistry.MustRegister(timeToJobSet, timeToRunning, reconcileErrors)
	legacyregistry.CustomMustRegister(jobsCollector)
	// A series that first appears with its first error hides that error from rate().
	for _, reason := range []string{reasonAPIMissing, reasonChildRefused, reasonNameConflict, reasonRenderFailed, reasonStatusRefused} {
		reconcileErrors.WithLabelValues(reason)
	}
}

// A ledgerCollector counts the running controller's jobs when it is scraped.
type ledgerCollector struct {
	metrics.BaseStableCollector

	ledger atomic.Pointer[ledger]
}

func (*ledgerCollector) DescribeWithStability(descriptions chan<- *metrics.Desc) {
	descriptions <- jobsDesc
}

func (c *ledgerCollector) CollectWithStability(samples chan<- metrics.Metric) {
	l := c.ledger.Load()
	if l == nil {
		return
	}
	for labels, count := range countJobs(l.jobs()) {
		samples <- metrics.NewLazyConstMetric(jobsDesc, metrics.GaugeValue, float64(count), string(labels.phase), labels.runtime)
	}
}

type jobLabels struct {
	phase   trainer.TrainJobPhase
	runtime string
}

func countJobs(jobs []*trainer.TrainJob) map[jobLabels]int {
	uses := map[string]int{}
	for _, job := range jobs {
		uses[job.Spec.RuntimeRef.Name]++
	}
	mostUsed := slices.SortedFunc(maps.Keys(uses), func(a, b string) int { return cmp.Or(uses[b]-uses[a], cmp.Compare(a, b)) })
	for _, runtime := range mostUsed[min(len(mostUsed), maxRuntimeLabels):] {
		delete(uses, runtime)
	}

	counts := map[jobLabels]int{}
	for _, job := range jobs {
		runtime := job.Spec.RuntimeRef.Name
		if uses[runtime] == 0 {
			runtime = otherRuntimes
		}
		counts[jobLabels{trainer.PhaseOf(job), runtime}]++
	}
	return counts
}

// timeJobSet prefers the job's arrival, as its creation time has only whole seconds.
func (r record) timeJobSet(now time.Time) {
	timeToJobSet.Observe(now.Sub(cmp.Or(r.arrival, r.job.CreationTimestamp.Time)).Seconds())
}

// timeRunning measures once for each start, however often the pods restart.
func (r *record) timeRunning(old *trainer.TrainJob, now time.Time) {
	if start := r.job.Status.StartTime; start != nil && beganRunning(old, r.job) && !start.Time.Equal(r.timedStart) {
		r.timedStart = start.Time
		timeToRunning.Observe(now.Sub(start.Time).Seconds())
	}
}
