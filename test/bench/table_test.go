package main

import (
	"strings"
	"testing"
)

func TestTableShowsMediansAndAdvantage(t *testing.T) {
	results := &table{}
	for _, rate := range []float64{900, 100, 120} {
		results.add("Rate", perSecond, ours, rate)
	}
	results.add("Rate", perSecond, peer, 30)
	for side, cpu := range map[side]float64{ours: 60, peer: 90, floor: 50} {
		results.add("CPU", millisecondsAboveFloor, side, cpu)
	}
	results.add("GET", milliseconds, ours, 2)
	results.add("GET", milliseconds, peer, 1)
	results.add("Writes", count, ours, 0)

	const want = `
| Work   | trainjob-apiserver | Trainer | JobSets made directly | Against Trainer |
| ------ | ------------------ | ------- | --------------------- | --------------- |
| Rate   | 120/s              | 30.0/s  |                       | 4.00x           |
| CPU    | 10.0 ms            | 40.0 ms | 0.00 ms               | 4.00x           |
| GET    | 2.00 ms            | 1.00 ms |                       | 0.50x           |
| Writes | 0                  |         |                       |                 |
`
	var got strings.Builder
	results.print(&got)
	if "\n"+got.String() != want {
		t.Errorf("got\n%s\nwant%s", &got, want)
	}
}
