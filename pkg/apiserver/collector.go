package apiserver

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// garbageAllowance is what may be allocated between two collections.
	garbageAllowance = 128 << 20
	maxGCPercent     = 800
)

// paceCollector retunes the garbage collector after every cycle, unless GOGC is
// set. No fixed percentage suits this server: with few jobs it would collect
// many times a second under load, and with thousands it would double the heap.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercent(int64(live[0].Value.Uint64())))
	// This object dies in the next cycle. It holds a pointer so that it shares no block with a living one.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

// gcPercent nears Go's default for a very large heap, or each job would cost more than the last.
func gcPercent(liveBytes int64) int {
	garbage := max(garbageAllowance, liveBytes-garbageAllowance)
	return int(min(100*garbage/max(liveBytes, 1), maxGCPercent))
}
