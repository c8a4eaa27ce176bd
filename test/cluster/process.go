package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// Patience is how long any wait lasts. It allows for a very busy machine.
	Patience = 3 * time.Minute

	pollInterval = 100 * time.Millisecond
	stopGrace    = 30 * time.Second
	tailLines    = 25
)

// Process is a program that runs as part of a cluster, with NAME.pid and
// NAME.log in the cluster's directory.
type Process struct {
	Name string
	Path string
	Args []string
	Env  []string
}

// child is a process that this program started, and so can wait for.
type child struct {
	pid      int
	logStart int64
	exited   chan struct{}
	state    *os.ProcessState // set before exited is closed
}

// Run starts a process unless one of its name is running.
func (c *Cluster) Run(p Process) error {
	if c.Running(p.Name) {
		return nil
	}
	_, _ = fmt.Fprintln(c.Progress, "Starting", p.Name)
	log, err := os.OpenFile(c.LogPath(p.Name), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	before, err := log.Stat()
	if err != nil {
		return err
	}
	cmd := exec.Command(p.Path, p.Args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Dir, log, log
	cmd.Env = slices.Concat(os.Environ(), p.Env, []string{c.mark(p.Name)})
	cmd.SysProcAttr = processAttributes(c.Detach)

	ch := &child{logStart: before.Size(), exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// The kernel ties the child's life to the thread that starts it.
		runtime.LockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait()
			ch.state = cmd.ProcessState
			close(ch.exited)
		}
	}()
	if err := <-started; err != nil {
		return fmt.Errorf("starting %s: %w", p.Name, err)
	}
	ch.pid = cmd.Process.Pid
	c.mu.Lock()
	c.children[p.Name] = ch
	c.mu.Unlock()
	return writeFile(c.pidPath(p.Name), fmt.Appendln(nil, ch.pid))
}

// mark is an environment entry that only one process of one cluster carries.
// It tells that process from a stranger that was later given the same ID.
func (c *Cluster) mark(name string) string { return "LOCAL_CLUSTER_PROCESS=" + c.Path(name) }

func (c *Cluster) pidPath(name string) string { return c.Path(name + ".pid") }

// LogPath returns the file that collects a process's output over all its runs.
func (c *Cluster) LogPath(name string) string { return c.Path(name + ".log") }

func (c *Cluster) child(name string) *child {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.children[name]
}

// PID returns the ID of a running process, or 0.
func (c *Cluster) PID(name string) int {
	if ch := c.child(name); ch != nil {
		select {
		case <-ch.exited:
			return 0
		default:
			return ch.pid
		}
	}
	text, _ := os.ReadFile(c.pidPath(name))
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || !hasEnv(pid, c.mark(name)) {
		return 0
	}
	return pid
}

// Running reports whether the named process is alive.
func (c *Cluster) Running(name string) bool { return c.PID(name) != 0 }

// Processes names every process that was started and not stopped, alive or not.
func (c *Cluster) Processes() []string {
	entries, _ := os.ReadDir(c.Dir)
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".pid"); ok {
			names = append(names, name)
		}
	}
	return names
}

// Stop asks a process to end, kills it if it lingers, and waits until it is gone.
func (c *Cluster) Stop(name string) error {
	if c.Running(name) {
		_, _ = fmt.Fprintln(c.Progress, "Stopping", name)
	}
	if c.end(name, syscall.SIGTERM, stopGrace) == nil {
		return nil
	}
	return c.Kill(name)
}

// Kill sends SIGKILL to a process and waits until it is gone.
func (c *Cluster) Kill(name string) error { return c.end(name, syscall.SIGKILL, Patience) }

func (c *Cluster) end(name string, signal syscall.Signal, timeout time.Duration) error {
	if pid := c.PID(name); pid != 0 {
		if err := syscall.Kill(pid, signal); err != nil && !errors.Is(err, syscall.ESRCH) {
			return fmt.Errorf("signalling %s: %w", name, err)
		}
	}
	gone := func(context.Context) (bool, error) { return !c.Running(name), nil }
	if err := wait.PollUntilContextTimeout(context.Background(), pollInterval/10, timeout, true, gone); err != nil {
		return fmt.Errorf("waiting for %s to end: %w", name, err)
	}
	return os.RemoveAll(c.pidPath(name))
}

// Await polls until ready returns nil. It gives up at once if the named process exits.
func (c *Cluster) Await(ctx context.Context, name string, ready func(context.Context) error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, pollInterval, Patience, true, func(ctx context.Context) (bool, error) {
		attempt, cancel := context.WithTimeout(ctx, Patience/10)
		defer cancel()
		last = ready(attempt)
		if !c.Running(name) {
			return false, c.exitError(name)
		}
		return last == nil, nil
	})
	if wait.Interrupted(err) {
		return fmt.Errorf("%s is not ready: %w\n%s", name, errors.Join(err, last), c.LogTail(name))
	}
	return err
}

func (c *Cluster) exitError(name string) error {
	how := "is not running"
	if ch := c.child(name); ch != nil {
		how = "ended with " + ch.state.String()
	}
	return fmt.Errorf("%s %s\n%s", name, how, c.LogTail(name))
}

// Log returns what a process wrote since this program last started it.
func (c *Cluster) Log(name string) string {
	log, _ := os.ReadFile(c.LogPath(name))
	if ch := c.child(name); ch != nil {
		log = log[min(ch.logStart, int64(len(log))):]
	}
	return string(log)
}

// LogTail returns the last lines of Log under a heading.
func (c *Cluster) LogTail(name string) string {
	lines := strings.Split(strings.TrimRight(c.Log(name), "\n"), "\n")
	lines = lines[max(0, len(lines)-tailLines):]
	return fmt.Sprintf("--- the end of %s\n%s", c.LogPath(name), strings.Join(lines, "\n"))
}
