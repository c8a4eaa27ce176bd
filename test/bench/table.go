package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

type unit struct {
	suffix         string
	higherIsBetter bool
	// aboveFloor shows each side less the floor.
	aboveFloor bool
}

var (
	perSecond              = unit{suffix: "/s", higherIsBetter: true}
	milliseconds           = unit{suffix: " ms"}
	millisecondsAboveFloor = unit{suffix: " ms", aboveFloor: true}
	microseconds           = unit{suffix: " µs"}
	mebibytes              = unit{suffix: " MiB"}
	kibibytes              = unit{suffix: " KiB"}
	percentOfCore          = unit{suffix: "% of a core"}
	count                  = unit{}
)

// table holds every round's figures, with rows in the order of first measurement.
type table struct{ rows []*row }

type row struct {
	label  string
	unit   unit
	values map[side][]float64
}

func (t *table) add(label string, unit unit, who side, value float64) {
	i := slices.IndexFunc(t.rows, func(r *row) bool { return r.label == label })
	if i < 0 {
		i = len(t.rows)
		t.rows = append(t.rows, &row{label, unit, map[side][]float64{}})
	}
	t.rows[i].values[who] = append(t.rows[i].values[who], value)
}

// print writes Markdown. The last column says how many times better we do
// than Trainer or, without it, than the floor.
func (t *table) print(out io.Writer) {
	if len(t.rows) == 0 {
		return
	}
	sides, rival, against := []side{ours, floor}, floor, "Against the floor"
	if slices.ContainsFunc(t.rows, func(r *row) bool { return r.values[peer] != nil }) {
		sides, rival, against = allSides, peer, "Against Trainer"
	}
	lines := [][]string{{"Work"}}
	for _, side := range sides {
		lines[0] = append(lines[0], string(side))
	}
	lines[0] = append(lines[0], against)
	for _, r := range t.rows {
		line := []string{r.label}
		for _, side := range sides {
			line = append(line, format(r.figure(side), r.unit.suffix))
		}
		lines = append(lines, append(line, format(r.advantage(rival), "x")))
	}
	widths := make([]int, len(lines[0]))
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], len(cell))
		}
	}
	var rule []string
	for _, width := range widths {
		rule = append(rule, strings.Repeat("-", width))
	}
	var text strings.Builder
	for _, line := range slices.Insert(lines, 1, rule) {
		for i, cell := range line {
			fmt.Fprintf(&text, "| %-*s ", widths[i], cell)
		}
		text.WriteString("|\n")
	}
	_, _ = io.WriteString(out, text.String())
}

// figure is NaN for a side that was not measured.
func (r *row) figure(side side) float64 {
	if r.unit.aboveFloor {
		return median(r.values[side]) - median(r.values[floor])
	}
	return median(r.values[side])
}

func (r *row) advantage(rival side) float64 {
	us, them := r.figure(ours), r.figure(rival)
	switch {
	case us <= 0 || them <= 0:
		return math.NaN()
	case r.unit.higherIsBetter:
		return us / them
	default:
		return them / us
	}
}

// format gives about three significant digits, and nothing for NaN.
func format(value float64, suffix string) string {
	decimals := 2
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return ""
	case size >= 100 || suffix == "":
		decimals = 0
	case size >= 10:
		decimals = 1
	}
	return strconv.FormatFloat(value, 'f', decimals, 64) + suffix
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
