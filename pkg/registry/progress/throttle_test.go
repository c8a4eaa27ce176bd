package progress

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// recorder notes the percentage of each report written, by job.
type recorder struct {
	mu      sync.Mutex
	failing bool
	written map[types.UID][]int32
}

func (r *recorder) write(next *report) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failing {
		return errors.New("etcd is away")
	}
	r.written[next.uid] = append(r.written[next.uid], *next.status.ProgressPercentage)
	return nil
}

type harness struct {
	*testing.T
	recorder
	throttle *throttle
}

func withThrottle(t *testing.T, test func(*harness)) {
	synctest.Test(t, func(t *testing.T) {
		h := &harness{T: t, recorder: recorder{written: map[types.UID][]int32{}}}
		h.throttle = newThrottle(h.write)
		test(h)
		h.pass(time.Minute)
		if left := len(h.throttle.streams); left != 0 {
			t.Errorf("%d quiet jobs are still remembered", left)
		}
	})
}

func (h *harness) pass(d time.Duration) {
	time.Sleep(d) // The bubble's clock is simulated.
	synctest.Wait()
}

func (h *harness) submit(job *trainer.TrainJob, from, to int32) {
	h.Helper()
	for percent := from; percent <= to; percent++ {
		if err := h.throttle.submit(job, &trainer.TrainerStatus{ProgressPercentage: new(percent)}); err != nil {
			h.Fatal(err)
		}
	}
}

func (h *harness) expect(job *trainer.TrainJob, want ...int32) {
	h.Helper()
	if got := h.written[job.UID]; !slices.Equal(got, want) {
		h.Errorf("written for %s: %v, want %v", job.UID, got, want)
	}
}

func jobWith(uid types.UID, args ...string) *trainer.TrainJob {
	return &trainer.TrainJob{ObjectMeta: metav1.ObjectMeta{UID: uid}, Spec: trainer.TrainJobSpec{Trainer: &trainer.Trainer{Args: args}}}
}

func TestAFloodIsCoalescedAndItsLastReportKept(t *testing.T) {
	withThrottle(t, func(h *harness) {
		noisy, quiet := jobWith("noisy"), jobWith("quiet")
		h.submit(noisy, 1, 50)
		h.submit(quiet, 7, 7)
		h.expect(noisy, 1, 2, 3)
		h.expect(quiet, 7)
		h.pass(minInterval)
		h.submit(noisy, 51, 90)
		h.expect(noisy, 1, 2, 3, 50)
		h.pass(minInterval)
		h.expect(noisy, 1, 2, 3, 50, 90)
	})
}

func TestTheFinalReportSkipsTheWaitOnce(t *testing.T) {
	withThrottle(t, func(h *harness) {
		job := jobWith("job")
		h.submit(job, 1, 100)
		h.submit(job, 99, 100)
		h.expect(job, 1, 2, 3, 100)
	})
}

func TestALargeJobIsWrittenLessOften(t *testing.T) {
	withThrottle(t, func(h *harness) {
		job := jobWith("job", strings.Repeat("x", 1<<20))
		h.submit(job, 1, 9)
		h.pass(10 * time.Second)
		h.expect(job, 1, 2, 3)
		h.pass(time.Second)
		h.expect(job, 1, 2, 3, 9)
	})
}

func TestAHeldReportOutlastsAnOutage(t *testing.T) {
	withThrottle(t, func(h *harness) {
		job := jobWith("job")
		h.submit(job, 1, 9)
		h.failing = true
		h.pass(5 * minInterval)
		h.failing = false
		h.pass(minInterval)
		h.expect(job, 1, 2, 3, 9)
	})
}

func TestFlushWritesHeldReports(t *testing.T) {
	withThrottle(t, func(h *harness) {
		job := jobWith("job")
		h.submit(job, 1, 9)
		h.throttle.flush()
		h.expect(job, 1, 2, 3, 9)
	})
}

func TestOnlyAnotherReplicasLaterReportOvertakes(t *testing.T) {
	at := func(second int64) *trainer.TrainerStatus {
		return &trainer.TrainerStatus{LastUpdatedTime: metav1.Unix(second, 0)}
	}
	for name, tc := range map[string]struct {
		report report
		stored *trainer.TrainerStatus
		want   bool
	}{
		"written at once":           {report{status: at(1)}, at(9), false},
		"our own, by a fast clock":  {report{status: at(2), replaces: at(9)}, at(9), false},
		"another replica's earlier": {report{status: at(5), replaces: at(1)}, at(3), false},
		"another replica's later":   {report{status: at(2), replaces: at(1)}, at(3), true},
	} {
		if got := tc.report.overtaken(tc.stored); got != tc.want {
			t.Errorf("%s: overtaken = %v, want %v", name, got, tc.want)
		}
	}
}
