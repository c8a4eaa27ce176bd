package controller

import (
	"errors"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func TestFailureBecomesTrouble(t *testing.T) {
	job := situation().job
	var f *failure

	if f = f.after(errStale, stepCreate, job, testNow); f.trouble != nil {
		t.Errorf("a stale cache is reported as %v", f.trouble)
	}
	conflict := nameConflict(kindJobSet, "job")
	if f = f.after(conflict, stepCreate, job, testNow); f.trouble != nil {
		t.Errorf("a leftover is reported at once as %v", f.trouble)
	}
	if f = f.after(conflict, stepCreate, job, testNow.Add(leftoverGrace)); f.trouble == nil || f.trouble.reason != reasonNameConflict {
		t.Fatalf("a lasting conflict is reported as %v", f.trouble)
	}
	if f = f.after(errStale, stepCreate, job, testNow.Add(time.Minute)); f.trouble == nil || f.attempts != 4 {
		t.Errorf("a stale cache interrupted the run: %+v", f)
	}
	if f.repeats(stepSuspend, job) || f.repeats(stepCreate, situation(userSuspends).job) {
		t.Error("another step or a new spec waits for the backoff")
	}
}

func TestLongMessagesKeepBothEnds(t *testing.T) {
	message := troubleOf(errors.New("spec.command: " + strings.Repeat("é", 100_000) + ": too long")).message
	if len(message) > maxMessageLength || !utf8.ValidString(message) ||
		!strings.HasPrefix(message, "spec.command") || !strings.HasSuffix(message, "too long") {
		t.Errorf("got %q", message)
	}
}

func TestBackoffIsBounded(t *testing.T) {
	for attempts := 1; attempts < 200; attempts++ {
		if got := backoff(attempts); got < firstBackoff || got > 20*time.Second {
			t.Fatalf("attempt %d waits %v", attempts, got)
		}
	}
}
