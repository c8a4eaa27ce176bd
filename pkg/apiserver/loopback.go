package apiserver

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"

	"k8s.io/client-go/rest"
)

// loopback hands the server's own requests to its handler, with no socket or
// TLS between. They pass every filter and all admission. It cannot watch.
type loopback struct {
	handler http.Handler
}

// config returns a client configuration whose token the generic server accepts as privileged.
func (l *loopback) config() *rest.Config {
	return &rest.Config{Host: "https://loopback", Transport: l, BearerToken: rand.Text(), QPS: -1, UserAgent: serverName}
}

func (l *loopback) RoundTrip(sent *http.Request) (response *http.Response, err error) {
	// A handler aborts by panicking, which net/http would turn into a broken connection.
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("request aborted: %v", reason)
		}
	}()
	received := sent.Clone(sent.Context())
	received.RequestURI, received.RemoteAddr = sent.URL.RequestURI(), "127.0.0.1:0"
	if received.Body == nil {
		received.Body = http.NoBody
	}
	defer func() { _ = received.Body.Close() }()

	recorder := httptest.NewRecorder()
	l.handler.ServeHTTP(recorder, received)
	return recorder.Result(), nil
}
