package controller

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/tools/cache"
)

// A rig runs a scheduler on synctest's clock, and notes when each task began.
type rig struct {
	*scheduler

	logMu sync.Mutex
	began map[task][]time.Duration
}

func newRig(t *testing.T, takes func(task) time.Duration) *rig {
	t.Helper()
	r, start := &rig{scheduler: newScheduler(), began: map[task][]time.Duration{}}, time.Now()
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		r.run(t.Context(), func(ctx context.Context, current task) {
			r.logMu.Lock()
			r.began[current] = append(r.began[current], time.Since(start))
			r.logMu.Unlock()
			select {
			case <-ctx.Done():
			case <-time.After(takes(current)):
			}
		})
	})
	return r
}

func (r *rig) expect(t *testing.T, current task, want ...time.Duration) {
	t.Helper()
	r.logMu.Lock()
	defer r.logMu.Unlock()
	if got := r.began[current]; !slices.Equal(got, want) {
		t.Errorf("%v began at %v, want %v", current.job, got, want)
	}
}

func taskIn(namespace string, number int) task {
	return task{job: cache.NewObjectName(namespace, fmt.Sprint("job-", number))}
}

const tick = 100 * time.Millisecond

func oneTick(task) time.Duration { return tick }

func TestHangingNamespacesHoldUpNoOther(t *testing.T) {
	for hanging, wantWait := range map[int]time.Duration{1: 0, 3: patience} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, func(task) time.Duration { return 30 * time.Second })
			for i := range 1000 {
				r.add(taskIn(fmt.Sprint("hanging-", i%hanging), i), launching)
			}
			synctest.Wait()
			r.add(taskIn("healthy", 0), launching)
			time.Sleep(time.Minute)
			r.expect(t, taskIn("healthy", 0), wantWait)
		})
	}
}

func TestReportsYieldButDoNotStarve(t *testing.T) {
	for rounds, wantWait := range map[int]time.Duration{1: tick, 100: classLimits[reporting].yield} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, func(current task) time.Duration {
				// One launch out of step with the rest keeps a long burst unbroken.
				if rounds > 1 && current == taskIn("sweep", 0) {
					return tick / 2
				}
				return tick
			})
			for i := range rounds * classLimits[launching].width {
				r.add(taskIn("sweep", i), launching)
			}
			synctest.Wait()
			r.add(taskIn("other", 0), reporting)
			time.Sleep(time.Minute)
			r.expect(t, taskIn("other", 0), wantWait)
		})
	}
}

func TestATaskAddedWhileItRunsRunsOnceMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, job := newRig(t, oneTick), taskIn("team", 0)
		r.add(job, launching)
		synctest.Wait()
		r.add(job, retrying)
		r.add(job, launching)
		r.add(job, launching)
		time.Sleep(time.Minute)
		r.expect(t, job, 0, tick)
	})
}

func TestAnUrgentRequestOvertakesARetry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, job := newRig(t, oneTick), taskIn("team", 99)
		for i := range 100 {
			r.add(taskIn("team", i), retrying)
		}
		r.add(job, launching)
		time.Sleep(time.Minute)
		r.expect(t, job, 0)
	})
}

func TestTheEarliestTimerWins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, job, deleted := newRig(t, oneTick), taskIn("team", 0), taskIn("team", 1)
		for _, delay := range []time.Duration{time.Hour, time.Second, time.Minute} {
			r.addAfter(job, reporting, delay)
		}
		r.addAfter(deleted, reporting, time.Second)
		r.dropTimer(deleted)
		time.Sleep(2 * time.Hour)
		r.expect(t, job, time.Second)
		r.expect(t, deleted)
		if left := len(r.lanes) + len(r.queued) + len(r.running) + len(r.timers); left > 0 {
			t.Errorf("an idle scheduler holds %d entries", left)
		}
	})
}
