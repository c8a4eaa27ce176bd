package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
)

// reopen returns two views of one empty cluster, as two runs of make have.
func reopen(t *testing.T) (first, second *Cluster) {
	t.Helper()
	opts := Options{Dir: t.TempDir()}
	first, err := New(opts)
	Must(t, err)
	second, err = New(opts)
	Must(t, err)
	t.Cleanup(func() { Must(t, first.Down()) })
	return first, second
}

func sleeper(name string) Process { return Process{Name: name, Path: "sleep", Args: []string{"600"}} }

func TestALaterRunFindsPortsAndProcesses(t *testing.T) {
	first, second := reopen(t)
	if first.port(Host) != second.port(Host) {
		t.Errorf("the host moved from port %d to %d", first.port(Host), second.port(Host))
	}
	Must(t, first.Run(sleeper("worker")))
	Eventually(t, func() error {
		if got, want := second.PID("worker"), first.PID("worker"); got != want {
			return fmt.Errorf("found process %d, want %d", got, want)
		}
		return nil
	})
	Must(t, second.Down())
	Eventually(t, func() error {
		if first.Running("worker") {
			return errors.New("the worker outlived Down")
		}
		return nil
	})
}

func TestAStalePIDFileSignalsNobody(t *testing.T) {
	other, _ := reopen(t)
	Must(t, other.Run(sleeper("worker")))
	stranger := other.PID("worker")

	c, _ := reopen(t)
	for _, stale := range []string{fmt.Sprintln(stranger), "", "junk"} {
		Must(t, os.WriteFile(c.pidPath("worker"), []byte(stale), 0o600))
		if c.Running("worker") {
			t.Fatalf("a pid file of %q counts as running", stale)
		}
		Must(t, c.Down())
	}
	if other.PID("worker") != stranger {
		t.Error("Down ended another cluster's process")
	}
}

func TestAnExitEndsTheWaitWithThatRunsMessage(t *testing.T) {
	c, _ := reopen(t)
	Must(t, os.WriteFile(c.LogPath("worker"), []byte("an earlier run\n"), 0o600))
	Must(t, c.Run(Process{Name: "worker", Path: "sh", Args: []string{"-c", "echo wrong store >&2; exit 3"}}))
	got := fmt.Sprint(c.Await(t.Context(), "worker", func(context.Context) error { return errors.New("not ready") }))
	if !strings.Contains(got, "exit status 3") || !strings.Contains(got, "wrong store") || strings.Contains(got, "earlier") {
		t.Errorf("got %q, want the exit status and the output of the last run alone", got)
	}
}
