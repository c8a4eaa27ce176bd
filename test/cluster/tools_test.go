package cluster

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestAToolFollowsItsPin(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tool")
	installs := 0
	expect := func(why, pin string, want int) {
		t.Helper()
		Must(t, installPinned(path, pin, func() error {
			installs++
			return os.WriteFile(path, nil, 0o600)
		}))
		if installs != want {
			t.Fatalf("%s: %d installs so far, want %d", why, installs, want)
		}
	}
	Must(t, os.WriteFile(path, nil, 0o600))
	expect("the user's own copy", "v1", 0)
	Must(t, os.Remove(path))
	expect("missing", "v1", 1)
	expect("current", "v1", 1)
	expect("a new pin", "v2", 2)
}

func TestADownloadMustMatchItsChecksum(t *testing.T) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	Must(t, errors.Join(files.AddFS(fstest.MapFS{"linux/LICENSE": {}, "linux/tool": {Data: []byte("program")}}), files.Close(), zipped.Close()))
	server := httptest.NewServer(http.FileServerFS(fstest.MapFS{
		"release": {Data: archive.Bytes()},
		"altered": {Data: []byte("something else")},
		"sum":     {Data: fmt.Appendf(nil, "%x  release\n", sha256.Sum256(archive.Bytes()))},
	}))
	defer server.Close()

	data, err := downloadVerified(t.Context(), server.URL+"/release", server.URL+"/sum")
	Must(t, err)
	if program, err := extract(data, "tool"); err != nil || string(program) != "program" {
		t.Errorf("extracted %q, %v", program, err)
	}
	for file, want := range map[string]string{"/altered": "checksum", "/missing": "404"} {
		if _, err := downloadVerified(t.Context(), server.URL+file, server.URL+"/sum"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want an error that names %s", file, err, want)
		}
	}
}
