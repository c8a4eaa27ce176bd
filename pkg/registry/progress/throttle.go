package progress

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const (
	// burst reports in quick succession are each stored before they are answered.
	burst = 3
	// Beyond that, a job's newest report is stored once an interval. Every write
	// adds a whole copy of the job to etcd, so larger jobs wait longer.
	minInterval    = time.Second
	bytesPerSecond = 100 << 10
)

// throttle bounds the writes of each job without ever making its pods wait or
// dropping its newest report.
type throttle struct {
	write func(*report) error

	mu      sync.Mutex
	streams map[types.UID]*stream
}

// stream is a job that has reported within its last interval or two.
type stream struct {
	// mu is held while writing, which keeps the job's reports in order.
	mu       sync.Mutex
	interval time.Duration
	credit   int
	// finished is set once a report of 100 percent has skipped the wait.
	finished bool
	written  *trainer.TrainerStatus
	held     *report
	ended    bool
}

func newThrottle(write func(*report) error) *throttle {
	return &throttle{write: write, streams: map[types.UID]*stream{}}
}

// submit stores status now, or holds it back in place of an earlier held report.
func (t *throttle) submit(job *trainer.TrainJob, status *trainer.TrainerStatus) error {
	s := t.lockStream(job)
	defer s.mu.Unlock()
	next := &report{namespace: job.Namespace, name: job.Name, uid: job.UID, status: status}
	switch {
	case s.credit > 0:
		s.credit--
	case !s.finished && ptr.Deref(status.ProgressPercentage, 0) == 100:
		// No later report would make up for this one if the server crashed.
		s.finished = true
	default:
		next.replaces, s.held = s.written, next
		return nil
	}
	return t.store(s, next)
}

func (t *throttle) store(s *stream, next *report) error {
	err := t.write(next)
	if err == nil || apierrors.IsNotFound(err) {
		s.written, s.held = next.status, nil
	}
	return err
}

func (t *throttle) lockStream(job *trainer.TrainJob) *stream {
	for {
		t.mu.Lock()
		s, found := t.streams[job.UID]
		if !found {
			s = &stream{credit: burst}
			t.streams[job.UID] = s
		}
		t.mu.Unlock()

		s.mu.Lock()
		if s.ended {
			s.mu.Unlock()
			continue
		}
		if s.interval == 0 {
			s.interval = intervalFor(job)
			t.schedule(job.UID, s)
		}
		return s
	}
}

func intervalFor(job *trainer.TrainJob) time.Duration {
	encoded, _ := json.Marshal(job) // Only the size matters, and API types always encode.
	return max(minInterval, time.Duration(len(encoded))*time.Second/bytesPerSecond)
}

// schedule writes the held report after an interval, or ends a stream that has gone quiet.
func (t *throttle) schedule(uid types.UID, s *stream) {
	time.AfterFunc(s.interval, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.held != nil {
			t.release(s)
			t.schedule(uid, s)
			return
		}
		s.ended = true
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.streams, uid)
	})
}

// release keeps the held report for the next interval if the write fails.
func (t *throttle) release(s *stream) {
	held := s.held
	if err := t.store(s, held); err != nil && !apierrors.IsNotFound(err) {
		klog.ErrorS(err, "Could not store a progress report", "trainJob", klog.KRef(held.namespace, held.name))
	}
}

func (t *throttle) flush() {
	t.mu.Lock()
	streams := slices.Collect(maps.Values(t.streams))
	t.mu.Unlock()
	for _, s := range streams {
		s.mu.Lock()
		if s.held != nil {
			t.release(s)
		}
		s.mu.Unlock()
	}
}
