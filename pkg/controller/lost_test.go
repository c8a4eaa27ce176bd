package controller

import "testing"

func TestMayHaveFinishedUnseen(t *testing.T) {
	for name, test := range map[string]struct {
		changes []change
		want    bool
	}{
		"never had a JobSet":              {[]change{noJobSet, noStatus}, false},
		"gone after a restart":            {[]change{noJobSet}, true},
		"gone after a restart, suspended": {[]change{suspendedForLong, userResumes, noJobSet}, false},
		"gone in a gap of the watch":      {[]change{noStatus, jobSetRemoved(unwitnessed)}, true},
		"seen going unfinished":           {[]change{jobSetRemoved(witnessed)}, false},
		"status keeps the evidence":       {[]change{noJobSet, statusWritten}, true},
	} {
		if got := mayHaveFinishedUnseen(situation(test.changes...)); got != test.want {
			t.Errorf("%s: got %t, want %t", name, got, test.want)
		}
	}
}

func TestLossIsJudgedAgainWhenTheJobChanges(t *testing.T) {
	r := situation(noJobSet, func(r *record) { r.lostAt = r.job.ResourceVersion })
	if got := verdict(r, testNow); got != &jobSetLost {
		t.Fatalf("got verdict %v, want JobSetLost", got)
	}
	r.job.ResourceVersion = "8"
	if got := verdict(r, testNow); got != nil {
		t.Errorf("got verdict %v from an older version of the job", got)
	}
}

func TestAJobSetThatExpiresRunsOnlyOnRecord(t *testing.T) {
	for name, before := range map[string][]change{
		"new":     {noStatus, jobSetSuspended, jobSetExpires},
		"resumed": {suspendedForLong, userResumes, jobSetExpires},
	} {
		r := situation(before...)
		if got := nextStep(r, testNow); got != stepNone {
			t.Errorf("%s: got step %q before the status was written", name, got)
		}
		statusWritten(&r)
		if got := nextStep(r, testNow); got != stepResume || !mayHaveRun(r.job) {
			t.Errorf("%s: got step %q with status %+v", name, got, r.job.Status)
		}
	}
}
