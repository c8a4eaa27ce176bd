package controller

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

func (want report) String() string {
	parts := []string{fmt.Sprint("generation ", want.observedGeneration)}
	for _, c := range want.conditions {
		parts = append(parts, fmt.Sprintf("%s=%s/%s", c.Type, c.Status, c.Reason))
	}
	for _, s := range want.jobsStatus {
		parts = append(parts, fmt.Sprintf("active %d ready %d", s.Active, s.Ready))
	}
	return strings.Join(parts, ", ")
}

func blocked(r *record) {
	r.failure = &failure{trouble: &trouble{reason: reasonChildRefused, message: "quota"}}
}

func TestReportOn(t *testing.T) {
	for name, test := range map[string]struct {
		changes []change
		want    string
	}{
		"healthy has no conditions": {nil, "generation 1, active 1 ready 1"},
		"suspended":                 {[]change{userSuspends, jobSetDrained}, "generation 2, Suspended=True/Suspended, active 0 ready 0"},
		"resume is held up": {
			[]change{suspendedForLong, userResumes, blocked},
			"generation 3, Suspended=True/Suspended, Blocked=True/ChildRefused, active 0 ready 0",
		},
		"resumed": {
			[]change{suspendedForLong, userResumes, func(r *record) { r.jobSet.suspended = false }},
			"generation 3, Suspended=False/Resumed, active 0 ready 0",
		},
		"an edit is not observed until applied": {[]change{suspendedForLong, userEdits}, "generation 2, Suspended=True/Suspended, active 0 ready 0"},
		"trouble clears":                        {[]change{condition(trainer.ConditionBlocked, reasonChildRefused)}, "generation 1, active 1 ready 1"},
		"no counts without a JobSet":            {[]change{jobSetRemoved(witnessed), blocked}, "generation 1, Blocked=True/ChildRefused"},
		"complete":                              {[]change{jobSetCompleted, blocked}, "generation 1, Complete=True/AllJobsCompleted, active 0 ready 0"},
		"success beats the deadline":            {[]change{jobSetCompleted, deadline(1)}, "generation 1, Complete=True/AllJobsCompleted, active 0 ready 0"},
		"deadline":                              {[]change{deadline(1)}, "generation 1, Failed=True/DeadlineExceeded, active 0 ready 0"},
		"restored to a suspension": {
			[]change{userSuspends, restoredHere},
			"generation 2, Suspended=True/Suspended, Blocked=True/JobSetAhead, active 1 ready 1",
		},
	} {
		r := situation(test.changes...)
		if got := reportOn(r, testNow).String(); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
		statusWritten(&r)
		again := finalReport(r.job)
		if r.job.Status.FinalCondition() == nil {
			again = reportOn(r, testNow.Add(time.Minute))
		}
		if again.differsFrom(r.job) {
			t.Errorf("%s: a second pass would write %s", name, again)
		}
	}
}

func TestWorthWaiting(t *testing.T) {
	uncounted := func(r *record) { r.jobSet.counts = []trainer.JobStatus{{Name: "node"}} }
	for name, test := range map[string]struct {
		changes []change
		want    bool
	}{
		"JobSet is about to be made":   {[]change{noStatus, noJobSet}, true},
		"JobSet cannot be made":        {[]change{noStatus, noJobSet, blocked}, false},
		"Jobs are about to be counted": {[]change{noStatus, uncounted}, true},
		"Jobs are not being counted":   {[]change{noStatus, uncounted, func(r *record) { r.jobSet.seen = testStart }}, false},
		"JobSet deletes itself":        {[]change{noStatus, uncounted, jobSetSuspended, jobSetExpires}, false},
		"Jobs are counted":             {[]change{noStatus}, false},
	} {
		r := situation(test.changes...)
		if got := worthWaiting(r, nextStep(r, testNow), testNow); got != test.want {
			t.Errorf("%s: got %t, want %t", name, got, test.want)
		}
	}
}

func TestNextAlarm(t *testing.T) {
	if got := nextAlarm(situation(), testNow); !got.IsZero() {
		t.Errorf("a healthy job is looked at again at %v", got)
	}
	if got, want := nextAlarm(situation(deadline(7200)), testNow), testNow.Add(time.Hour); !got.Equal(want) {
		t.Errorf("got %v, want the deadline %v", got, want)
	}
}

func TestFirstReportWaitsOutABacklog(t *testing.T) {
	for name, tc := range map[string]struct {
		suspended           bool
		othersCounted, want time.Duration
	}{
		"nothing else is counted": {suspended: true, othersCounted: -time.Hour, want: firstReportWait},
		"others are":              {suspended: true, othersCounted: 5 * time.Second, want: firstReportWait + 5*time.Second},
		"others are for long":     {suspended: true, othersCounted: time.Hour, want: backlogWait},
		"the job may run":         {othersCounted: 5 * time.Second, want: firstReportWait},
	} {
		r := situation(noStatus)
		r.jobSet.counts, r.jobSet.suspended, r.job.Spec.Suspend = nil, tc.suspended, &tc.suspended
		r.othersCounted = testNow.Add(tc.othersCounted)
		if got := firstReportDue(r).Sub(testNow); got != tc.want {
			t.Errorf("%s: the report waits %s, want %s", name, got, tc.want)
		}
	}
}
