package store

import (
	"sync"

	"k8s.io/component-base/metrics"
	"k8s.io/component-base/metrics/legacyregistry"
)

var (
	sizeBytes    = newGauge("trainjob_store_size_bytes", "Size of etcd's database file.")
	usedBytes    = newGauge("trainjob_store_used_bytes", "Part of etcd's database file that is not free pages.")
	quotaBytes   = newGauge("trainjob_store_quota_bytes", "Size at which the store refuses new objects, or 0 if etcd does not say.")
	storeFull    = newGauge("trainjob_store_full", "1 while the store refuses new objects for lack of quota or disk.")
	lastSnapshot = newGauge("trainjob_store_last_snapshot_timestamp_seconds", "Latest time at which the newest scheduled snapshot was known to be current.")

	snapshotFailures = metrics.NewCounter(&metrics.CounterOpts{Name: "trainjob_store_snapshot_failures_total", Help: "Scheduled snapshots that could not be written."})

	registerMetrics = sync.OnceFunc(func() {
		legacyregistry.MustRegister(sizeBytes, usedBytes, quotaBytes, storeFull, lastSnapshot, snapshotFailures)
	})
)

func newGauge(name, help string) *metrics.Gauge {
	return metrics.NewGauge(&metrics.GaugeOpts{Name: name, Help: help})
}

func recordSpace(size, used, quota int64, full bool) {
	sizeBytes.Set(float64(size))
	usedBytes.Set(float64(used))
	quotaBytes.Set(float64(quota))
	if full {
		storeFull.Set(1)
	} else {
		storeFull.Set(0)
	}
}
