// Package verdict delivers what admission found in a write. A strategy learns
// errors and warnings from one rendering, so it reports both while validating
// and leaves its WarningsOn methods empty.
package verdict

import (
	"context"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/warning"
	"k8s.io/component-base/metrics"
	"k8s.io/component-base/metrics/legacyregistry"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/table"
)

var refusals = metrics.NewCounterVec(&metrics.CounterOpts{
	Namespace:      "trainjob",
	Name:           "refusals_total",
	Help:           "Writes that were refused as invalid, dry runs included.",
	StabilityLevel: metrics.ALPHA,
}, []string{"resource", "operation"})

func init() {
	legacyregistry.MustRegister(refusals)
}

// Reporter reports on the writes to one resource.
type Reporter struct {
	refusedCreates, refusedUpdates metrics.CounterMetric
}

// For returns the reporter of a resource, whose counters then exist at zero.
func For(resource string) Reporter {
	return Reporter{refusals.WithLabelValues(resource, "create"), refusals.WithLabelValues(resource, "update")}
}

// OnCreate sends the warnings to the client, counts a refusal and returns errs.
func (r Reporter) OnCreate(ctx context.Context, warnings []string, errs field.ErrorList) field.ErrorList {
	return report(ctx, r.refusedCreates, warnings, errs)
}

// OnUpdate is OnCreate for updates.
func (r Reporter) OnUpdate(ctx context.Context, warnings []string, errs field.ErrorList) field.ErrorList {
	return report(ctx, r.refusedUpdates, warnings, errs)
}

func report(ctx context.Context, refused metrics.CounterMetric, warnings []string, errs field.ErrorList) field.ErrorList {
	if len(errs) > 0 {
		refused.Inc()
		return errs
	}
	for _, text := range warnings {
		// The library drops a warning that holds a control character.
		warning.AddWarning(ctx, "", table.Printable(text))
	}
	return nil
}
