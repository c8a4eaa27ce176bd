package controller

import "testing"

func TestNewsOfAJobSetIsOrdered(t *testing.T) {
	news := func(version string, watched bool) *jobSetState {
		return situation(func(r *record) { r.jobSet.ResourceVersion, r.jobSet.watched = version, watched }).jobSet
	}
	var r record
	for _, test := range []struct {
		what        string
		news        *jobSetState
		wantVersion string
		wantWatched bool
		wantLive    bool
	}{
		{"answer to the create", news("99", false), "99", false, true},
		{"watch catches up", news("99", true), "99", true, true},
		{"answer to a patch", news("101", false), "101", true, true},
		{"late watch event", news("100", true), "101", true, true},
		{"deletion", news("103", true).removed(witnessed), "103", true, false},
		{"late answer", news("102", false), "103", true, false},
		{"label put back", news("104", false), "104", false, true},
	} {
		r.noteJobSet(test.news)
		if r.jobSet.ResourceVersion != test.wantVersion || r.jobSet.watched != test.wantWatched || (r.liveJobSet() != nil) != test.wantLive {
			t.Fatalf("after the %s: got %+v", test.what, r.jobSet)
		}
	}
}

func TestNewsForAnEarlierJobIsDropped(t *testing.T) {
	l, r := newLedger(), situation()
	l.open(r)
	if l.amend(owner{r.name(), "earlier"}, func(*record) { t.Error("the record of another job was changed") }) {
		t.Error("amend reported success")
	}
}
