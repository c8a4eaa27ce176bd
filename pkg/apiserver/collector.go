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
	// Beyond the allowance, the cost of collecting must stay in proportion to the heap.
	minGCPercent = 50
	maxGCPercent = 800
)

// paceCollector retunes the garbage collector after every cycle, unless GOGC is
// set. No fixed percentage suits this server: with few jobs it would collect
// many times a second under load, and with many it would double a large heap.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercent(live[0].Value.Uint64()))
	// This object dies in the next cycle. It holds a pointer so that it shares no block with a living one.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

func gcPercent(liveBytes uint64) int {
	return int(min(max(100*garbageAllowance/max(liveBytes, 1), minGCPercent), maxGCPercent))
}
