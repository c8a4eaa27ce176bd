package e2e

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// pluginRuntime fails a job at its first failed pod.
const pluginRuntime = `
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata: {name: fragile}
spec:
  mlPolicy: {torch: {}}
  template:
    spec:
      replicatedJobs:
      - name: node
        template:
          metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}
          spec:
            backoffLimit: 0
            template:
              spec:
                restartPolicy: Never
                containers: [{name: node, image: example.com/train:1}]
---`

// pluginJob is a job on pluginRuntime. spec continues its spec in flow style.
func pluginJob(name, spec string) string {
	return fmt.Sprintf(`%s
apiVersion: trainer.kubeflow.org/v1alpha2
kind: TrainJob
metadata: {name: %s}
spec: {runtimeRef: {name: fragile, kind: TrainingRuntime}, %s}
`, pluginRuntime, name, spec)
}

// pluginUser runs the plugin through kubectl as an ordinary user, in a namespace of its own.
type pluginUser struct {
	*cluster.Client
	t         *testing.T
	namespace string
}

func newPluginUser(t *testing.T) *pluginUser {
	t.Helper()
	namespace := shared.Namespace(t)
	return &pluginUser{Client: shared.Editor(t, namespace), t: t, namespace: namespace}
}

func (u *pluginUser) submit(manifest string) {
	u.t.Helper()
	u.Apply(u.t, u.namespace, manifest)
}

func (u *pluginUser) args(command string) []string {
	return append(strings.Fields("trainjob "+command), "-n", u.namespace)
}

func (u *pluginUser) run(command string) string {
	u.t.Helper()
	return u.Kubectl(u.t, u.args(command)...)
}

// awaitOutput repeats a command until its output matches every pattern.
func (u *pluginUser) awaitOutput(command string, patterns ...string) {
	u.t.Helper()
	cluster.Eventually(u.t, func() error {
		result := u.TryKubectl(u.t, "", u.args(command)...)
		return pluginMatch(result.Stdout+result.Stderr, patterns...)
	})
}

func (u *pluginUser) expectFailure(stdin, command, pattern string) {
	u.t.Helper()
	result := u.TryKubectl(u.t, stdin, u.args(command)...)
	if err := pluginMatch(result.Stderr, pattern); err != nil || result.Code != 1 {
		u.t.Errorf("%s: exit code %d, want 1; %v", command, result.Code, err)
	}
}

func pluginMatch(text string, patterns ...string) error {
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			return fmt.Errorf("no match for %s in:\n%s", pattern, text)
		}
	}
	return nil
}

// pluginProcess is a command that keeps printing.
type pluginProcess struct {
	t      *testing.T
	exited chan int
	mu     sync.Mutex
	stdout bytes.Buffer
}

func (u *pluginUser) start(command string) *pluginProcess {
	u.t.Helper()
	p := &pluginProcess{t: u.t, exited: make(chan int, 1)}
	cmd := u.Command(u.t.Context(), u.args(command)...)
	cmd.Stdout = p
	cluster.Must(u.t, cmd.Start())
	go func() {
		_ = cmd.Wait() // The exit code says all that the error would.
		p.exited <- cmd.ProcessState.ExitCode()
	}()
	return p
}

func (p *pluginProcess) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stdout.Write(text)
}

func (p *pluginProcess) output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stdout.String()
}

func (p *pluginProcess) await(patterns ...string) {
	p.t.Helper()
	cluster.Eventually(p.t, func() error { return pluginMatch(p.output(), patterns...) })
}

func (p *pluginProcess) awaitExit(want int) {
	p.t.Helper()
	cluster.Eventually(p.t, func() error {
		if len(p.exited) == 0 {
			return fmt.Errorf("still running, after:\n%s", p.output())
		}
		return nil
	})
	if code := <-p.exited; code != want {
		p.t.Errorf("exit code %d, want %d, after:\n%s", code, want, p.output())
	}
}
