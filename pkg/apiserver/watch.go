package apiserver

import (
	"bytes"
	"net/http"
	"sync"
	"time"

	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/endpoints/responsewriter"
)

const (
	// batchWindow is the longest that an event waits for others, and only a busy watch waits at all.
	batchWindow = 10 * time.Millisecond
	// maxBatchBytes bounds what is held for one watch.
	maxBatchBytes = 32 << 10
)

// withWatchBatching sends events that follow each other closely in one write.
// The library flushes each event, and the host's proxy then does the same, so a
// burst would cost both processes a system call for every event and watcher.
func withWatchBatching(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if info, known := request.RequestInfoFrom(r.Context()); known && info.Verb == "watch" {
			stream := &batchedStream{ResponseWriter: w}
			defer stream.end()
			w = responsewriter.WrapForHTTP1Or2(stream)
		}
		next.ServeHTTP(w, r)
	}
}

// batchedStream flushes at once after a quiet spell, and otherwise once a window.
// It never pauses its writer, whom the watch cache would drop for being slow.
type batchedStream struct {
	http.ResponseWriter

	mu sync.Mutex
	// busy lasts for a window after each flush, and owed means that another was asked for since.
	busy, owed bool
	held       bytes.Buffer
	err        error
}

func (s *batchedStream) Unwrap() http.ResponseWriter { return s.ResponseWriter }

func (s *batchedStream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil && s.busy && s.held.Len()+len(p) <= maxBatchBytes {
		return s.held.Write(p)
	}
	if s.release(); s.err != nil {
		return 0, s.err
	}
	return s.ResponseWriter.Write(p)
}

func (s *batchedStream) Flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.owed = s.busy; !s.busy {
		s.flush()
	}
}

func (s *batchedStream) flush() {
	s.release()
	s.ResponseWriter.(http.Flusher).Flush()
	s.busy, s.owed = true, false
	time.AfterFunc(batchWindow, s.closeWindow)
}

func (s *batchedStream) closeWindow() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.owed {
		s.flush()
		return
	}
	s.release()
	s.busy, s.held = false, bytes.Buffer{}
}

func (s *batchedStream) release() {
	if s.held.Len() > 0 && s.err == nil {
		_, s.err = s.held.WriteTo(s.ResponseWriter)
	}
}

// end leaves an open window nothing to do, since the response must not be touched afterwards.
func (s *batchedStream) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.release()
	s.owed = false
}
