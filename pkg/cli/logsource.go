package cli

import (
	"cmp"
	"context"
	"io"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// quietTime is how long a stream may stay silent after its container has
	// ended before a plain request takes over. Not every node closes streams.
	quietTime = time.Second
	// Failed requests are repeated after firstRetry, doubling up to lastRetry.
	firstRetry = 500 * time.Millisecond
	lastRetry  = 8 * time.Second
	// finalAttempts bounds the requests for a log once nothing more will come.
	finalAttempts = 3
)

// styling matches colour and cursor codes. They are dropped, because spelled
// out they would bury the text.
var styling = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]")

// openLog makes one request for a pod's log.
type openLog func(context.Context, *corev1.PodLogOptions) (io.ReadCloser, error)

// containerRun is as much of a container's state as its log depends on.
type containerRun struct {
	restarts int32
	running  bool
	// final means that no more output is worth waiting for.
	final bool
}

// logSource reads the log of one container, across its restarts.
type logSource struct {
	label     string
	container string
	open      openLog
	// missed is the cursor of readMissedRun.
	cursor, missed logCursor
	// restarts is the number of the run that the cursor is in.
	restarts int32
	// tail, unless negative, is how many past lines follow starts with.
	tail int64
	// print takes each line with its prefix and line end.
	print  func(string)
	notify func(format string, args ...any)

	mu  sync.Mutex
	run containerRun
	// changed is closed when run changes.
	changed chan struct{}
}

func (l *logSource) emit(text string) {
	if strings.Contains(text, "\x1b") {
		text = styling.ReplaceAllString(text, "")
	}
	l.print("[" + l.label + "] " + text + "\n")
}

func (l *logSource) update(change func(*containerRun)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	before := l.run
	if change(&l.run); l.run != before {
		close(l.changed)
		l.changed = make(chan struct{})
	}
}

func (l *logSource) current() (containerRun, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.run, l.changed
}

// read makes one request, from the cursor on. Once outdated is closed, a
// silent response is given up.
func (l *logSource) read(ctx context.Context, cursor *logCursor, options corev1.PodLogOptions, outdated <-chan struct{}, emit func(string)) error {
	options.Container, options.Timestamps = l.container, true
	if since := cursor.since(); !since.IsZero() {
		options.SinceTime = new(metav1.NewTime(since))
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	response := &watchedReader{}
	if outdated != nil {
		go response.cancelWhenQuiet(ctx, outdated, cancel)
	}
	body, err := l.open(ctx, &options)
	if err == nil {
		defer func() { _ = body.Close() }()
		response.Reader = body
		err = cursor.read(response, emit)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// readTail prints the last lines, and leaves the cursor after them.
func (l *logSource) readTail(ctx context.Context) error {
	emit := l.emit
	if l.tail == 0 {
		emit = func(string) {}
	}
	// Even to print none, one line is needed to mark the place.
	err := l.read(ctx, &l.cursor, corev1.PodLogOptions{TailLines: new(max(l.tail, 1))}, nil, emit)
	l.cursor.floor = cmp.Or(l.cursor.first, l.cursor.unfinishedStamp, l.cursor.floor)
	if err == nil || !l.cursor.first.IsZero() {
		l.tail = -1
	}
	return err
}

// readOnce prints what the log holds now.
func (l *logSource) readOnce(ctx context.Context, options corev1.PodLogOptions) error {
	defer l.cursor.flush(l.emit)
	return l.read(ctx, &l.cursor, options, nil, l.emit)
}

// follow prints the log until it is final.
func (l *logSource) follow(ctx context.Context) error {
	defer l.cursor.flush(l.emit)
	retry, attempts, failedBefore := firstRetry, 0, false
	for ctx.Err() == nil {
		run, changed := l.current()
		err := l.readOn(ctx, run, changed, failedBefore)
		if run.final {
			attempts, retry = attempts+1, firstRetry
		}
		var again <-chan time.Time
		switch {
		case run.final && (err == nil || apierrors.IsNotFound(err)):
			return nil
		case apierrors.IsForbidden(err), attempts == finalAttempts:
			return err
		case err != nil:
			if !failedBefore && !apierrors.IsNotFound(err) {
				l.notify("Warning: %s: %v; trying again", l.label, err)
			}
			again, retry = time.After(retry), min(2*retry, lastRetry)
		case run.running:
			again, retry = time.After(quietTime), firstRetry
		default:
			l.cursor.flush(l.emit)
		}
		failedBefore = err != nil
		select {
		case <-ctx.Done():
		case <-changed:
		case <-again:
		}
	}
	return nil
}

// readOn reads from the cursor as far as it can. It moves on to a later run
// only when the earlier one is read, because the cursor never goes back.
func (l *logSource) readOn(ctx context.Context, run containerRun, changed <-chan struct{}, failedBefore bool) error {
	if l.tail >= 0 {
		if err := l.readTail(ctx); err != nil {
			return err
		}
	}
	// After a failed request, our view of the restarts may be as broken as the stream was.
	if run.restarts > l.restarts || failedBefore && !l.cursor.latest.IsZero() {
		if err := l.catchUp(ctx, run.restarts); err != nil {
			return err
		}
	}
	if run.running && !run.final {
		return l.read(ctx, &l.cursor, corev1.PodLogOptions{Follow: true}, changed, l.emit)
	}
	return l.read(ctx, &l.cursor, corev1.PodLogOptions{}, nil, l.emit)
}

// catchUp prints what is left of the run before the current one.
func (l *logSource) catchUp(ctx context.Context, restarts int32) error {
	var err error
	if restarts > l.restarts {
		err = l.readMissedRun(ctx)
	}
	if err == nil {
		err = l.read(ctx, &l.cursor, corev1.PodLogOptions{Previous: true}, nil, l.emit)
	}
	// A bad request is the node's word for a run that it does not have.
	if err != nil && !apierrors.IsBadRequest(err) {
		return err
	}
	if restarts <= l.restarts {
		return nil
	}
	l.cursor.flush(l.emit)
	if err != nil || restarts > l.restarts+1 {
		l.notify("Warning: %s restarted, and lines may be missing: its node no longer has an earlier run's log", l.label)
	} else {
		l.notify("%s restarted", l.label)
	}
	l.restarts = restarts
	return nil
}

// readMissedRun covers a container that crashed and restarted between our
// seeing it and our first request, which then got the second run.
func (l *logSource) readMissedRun(ctx context.Context) error {
	first := l.cursor.first
	if !first.After(l.cursor.floor) {
		return nil
	}
	ctx, reachedFirst := context.WithCancel(ctx)
	defer reachedFirst()
	l.missed.floor = l.cursor.floor
	err := l.read(ctx, &l.missed, corev1.PodLogOptions{Previous: true}, nil, func(text string) {
		if l.missed.latest.Before(first) {
			l.emit(text)
		} else {
			reachedFirst()
		}
	})
	if err == nil {
		l.cursor.floor = first
	}
	return err
}

// watchedReader tells a silent server from a slow consumer of its output.
type watchedReader struct {
	io.Reader
	// calls is odd while the consumer is busy, and even while it waits for the server.
	calls atomic.Int64
}

func (r *watchedReader) Read(buffer []byte) (int, error) {
	if r.calls.Load()%2 == 1 {
		r.calls.Add(1)
	}
	defer r.calls.Add(1)
	return r.Reader.Read(buffer)
}

func (r *watchedReader) cancelWhenQuiet(ctx context.Context, outdated <-chan struct{}, cancel func()) {
	select {
	case <-ctx.Done():
		return
	case <-outdated:
	}
	for before := r.calls.Load(); pause(ctx, quietTime); before = r.calls.Load() {
		if before%2 == 0 && before == r.calls.Load() {
			cancel()
		}
	}
}
