package controller

import (
	"math"
	"testing"
)

func TestPastDeadline(t *testing.T) {
	for name, test := range map[string]struct {
		changes []change
		want    bool
	}{
		"none":                     {nil, false},
		"a second left":            {[]change{deadline(3601)}, false},
		"just reached":             {[]change{deadline(3600)}, true},
		"suspended":                {[]change{deadline(1), userSuspends}, false},
		"past a Duration's range":  {[]change{deadline(10_000_000_000)}, false},
		"largest":                  {[]change{deadline(math.MaxInt64)}, false},
		"JobSet ahead of the job":  {[]change{deadline(1), jobSetWrittenAt(3)}, false},
		"restored and not touched": {[]change{deadline(1), restoredHere}, false},
	} {
		if got := pastDeadline(situation(test.changes...), testNow); got != test.want {
			t.Errorf("%s: got %t, want %t", name, got, test.want)
		}
	}
}
