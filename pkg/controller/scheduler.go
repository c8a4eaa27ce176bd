package controller

import (
	"context"
	"sync"
	"time"

	"k8s.io/client-go/tools/cache"
)

type loop int

const (
	childrenLoop loop = iota
	statusLoop
)

// A task is one pass of one loop over a job, or else an event to write.
type task struct {
	job   cache.ObjectName
	loop  loop
	event *event
}

// A class is a kind of work, most urgent first.
type class int

const (
	launching class = iota
	reporting
	retrying
	announcing
	classCount
)

var classLimits = [classCount]struct {
	// width is how many tasks of one namespace run at once.
	width int
	// yield is how long a task gives way to launching before it runs anyway.
	yield time.Duration
}{
	launching:  {width: 16},
	reporting:  {width: 4, yield: 2 * time.Second},
	retrying:   {width: 4, yield: 2 * time.Second},
	announcing: {width: 2, yield: 5 * time.Second},
}

const (
	// slotsPerClass bounds the tasks that run at once over all namespaces. It
	// exceeds every width, so that no one namespace can take them all.
	slotsPerClass = 32
	// patience is how long a task may hold a slot. One that takes longer is
	// waiting for a webhook, and from then on holds up only its own namespace.
	patience = time.Second
)

// A scheduler runs tasks, never the same one twice at once. It stands in for
// client-go's workqueue, whose single line and fixed workers would let one
// namespace with a hanging webhook stop all others: here each class has a lane
// for each namespace, with workers that exist only while the lane has work.
type scheduler struct {
	slots   [classCount]chan struct{}
	started chan struct{}
	workers sync.WaitGroup
	// ctx and perform are set before started is closed.
	ctx     context.Context
	perform func(context.Context, task)

	mu      sync.Mutex
	stopped bool
	lanes   map[laneKey]*lane
	// queued holds the most urgent class in which each task was asked for since it last began.
	queued  map[task]class
	running map[task]struct{}
	timers  map[task]timer
	// launches counts the launching tasks that hold a slot; calm is closed while there are none.
	launches int
	calm     chan struct{}
}

type laneKey struct {
	class     class
	namespace string
}

type lane struct {
	waiting []waitingTask
	workers int
}

type waitingTask struct {
	task
	since time.Time
}

type timer struct {
	*time.Timer
	due time.Time
}

func newScheduler() *scheduler {
	s := &scheduler{
		started: make(chan struct{}),
		lanes:   map[laneKey]*lane{},
		queued:  map[task]class{},
		running: map[task]struct{}{},
		timers:  map[task]timer{},
		calm:    make(chan struct{}),
	}
	close(s.calm)
	for c := range s.slots {
		s.slots[c] = make(chan struct{}, slotsPerClass)
	}
	return s
}

// run performs tasks until ctx ends and the last of them has returned.
func (s *scheduler) run(ctx context.Context, perform func(context.Context, task)) {
	s.ctx, s.perform = ctx, perform
	close(s.started)
	<-ctx.Done()

	s.mu.Lock()
	s.stopped = true
	for _, t := range s.timers {
		t.Stop()
	}
	s.mu.Unlock()
	s.workers.Wait()
}

// add asks for a run of t that begins after this call.
func (s *scheduler) add(t task, c class) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if current, isQueued := s.queued[t]; isQueued && current <= c {
		return
	}
	s.queued[t] = c
	if _, isRunning := s.running[t]; !isRunning {
		s.enterLane(t, c)
	}
}

// addAfter adds t later. A task has one timer, the earliest.
func (s *scheduler) addAfter(t task, c class, delay time.Duration) {
	due := time.Now().Add(delay)
	s.mu.Lock()
	defer s.mu.Unlock()
	if current, isSet := s.timers[t]; s.stopped || isSet && (!current.due.After(due) || !current.Stop()) {
		return
	}
	s.timers[t] = timer{due: due, Timer: time.AfterFunc(delay, func() {
		s.mu.Lock()
		delete(s.timers, t)
		s.mu.Unlock()
		s.add(t, c)
	})}
}

// dropTimer forgets a later run of t, which for a deleted job may be days away.
func (s *scheduler) dropTimer(t task) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if current, isSet := s.timers[t]; isSet && current.Stop() {
		delete(s.timers, t)
	}
}

// enterLane needs s.mu.
func (s *scheduler) enterLane(t task, c class) {
	if s.stopped {
		return
	}
	key := laneKey{c, t.job.Namespace}
	l := s.lanes[key]
	if l == nil {
		l = &lane{}
		s.lanes[key] = l
	}
	l.waiting = append(l.waiting, waitingTask{t, time.Now()})
	if l.workers < classLimits[c].width {
		l.workers++
		s.workers.Go(func() { s.work(key, l) })
	}
}

func (s *scheduler) work(key laneKey, l *lane) {
	<-s.started
	for {
		next, found := s.leaveLane(key, l)
		if !found {
			return
		}
		s.giveWay(next.since.Add(classLimits[key.class].yield))
		release := s.takeSlot(key.class)
		if s.ctx.Err() == nil && s.begin(next.task, key.class) {
			overdue := time.AfterFunc(patience, release)
			s.perform(s.ctx, next.task)
			overdue.Stop()
			s.end(next.task)
		}
		release()
	}
}

// leaveLane hands a worker the lane's oldest task, or else retires the worker.
func (s *scheduler) leaveLane(key laneKey, l *lane) (waitingTask, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(l.waiting) > 0 && !s.stopped {
		next := l.waiting[0]
		l.waiting = l.waiting[1:]
		return next, true
	}
	if l.workers--; l.workers == 0 {
		delete(s.lanes, key)
	}
	return waitingTask{}, false
}

// giveWay returns when nothing is launching, or at the latest at until.
func (s *scheduler) giveWay(until time.Time) {
	s.mu.Lock()
	calm := s.calm
	s.mu.Unlock()
	select {
	case <-calm:
	case <-time.After(time.Until(until)):
	}
}

func (s *scheduler) takeSlot(c class) (release func()) {
	s.slots[c] <- struct{}{}
	if c == launching {
		s.countLaunch(1)
	}
	return sync.OnceFunc(func() {
		if c == launching {
			s.countLaunch(-1)
		}
		<-s.slots[c]
	})
}

func (s *scheduler) countLaunch(change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.launches == 0 {
		s.calm = make(chan struct{})
	}
	if s.launches += change; s.launches == 0 {
		close(s.calm)
	}
}

// begin reports false for a task that has since moved to a more urgent lane.
func (s *scheduler) begin(t task, c class) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	current, isQueued := s.queued[t]
	if _, isRunning := s.running[t]; isRunning || !isQueued || current != c {
		return false
	}
	delete(s.queued, t)
	s.running[t] = struct{}{}
	return true
}

func (s *scheduler) end(t task) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.running, t)
	if c, isQueued := s.queued[t]; isQueued {
		s.enterLane(t, c)
	}
}
