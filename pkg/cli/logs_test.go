package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

func TestLogsSelection(t *testing.T) {
	const launcher, first, second = "from llama-launcher-0-0-abcde\n", "from llama-node-0-0-abcde\n", "from llama-node-0-1-abcde\n"
	const refused = "--- exit code 1, stderr:\nerror: "
	for _, c := range []struct{ policy, flags, want string }{
		{"{}", "", "[launcher] " + launcher + "[node-0] " + first + "[node-1] " + second},
		{"{}", "--rank=0", "[node-0] " + first},
		{"{}", "--step=launcher", "[launcher] " + launcher},
		{"{}", "--rank=2", refused + "--rank 2: the job has ranks 0 to 1\n"},
		{"{runLauncherAsNode: true}", "--rank=0", "[launcher-0] " + launcher},
		{"{runLauncherAsNode: true}", "--rank=2", "[node-2] " + second},
		{"{runLauncherAsNode: true}", "--step=node --rank=0", refused + "--rank 0: step node has ranks 1 to 2\n"},
		{"{}", "--step=worker", refused + "--step \"worker\": the job's steps are launcher, node\n"},
		{"{}", "-c proxy", refused + "--container \"proxy\": these pods have node\n"},
		{"{}", "--rank=-1", refused + "--rank must be 0 or more\n"},
	} {
		t.Run(c.policy+c.flags, func(t *testing.T) {
			f := newFakeAPI(t)
			f.addMPI(c.policy)
			expect(t, f.run(append([]string{"logs", "llama"}, strings.Fields(c.flags)...)...).String(), c.want)
		})
	}
}

func TestLogsComeInRankOrderFromOwnPodsOnly(t *testing.T) {
	f := newFakeAPI(t)
	var want strings.Builder
	for rank, pod := range f.addStep("node", trainer.TrainerStep, 4, 25) {
		fmt.Fprintf(&want, "[node-%d] from %s\n", rank, pod.Name)
	}
	stranger := f.pods[0].DeepCopy()
	stranger.Name, stranger.UID, stranger.OwnerReferences[0].UID = "stranger", "stranger", "another-job"
	f.pods = append(f.pods, stranger)
	expect(t, f.run("logs", "llama").String(), want.String())
}

func TestForbiddenLogsAreReportedOnce(t *testing.T) {
	for _, forbidden := range []string{"pods", "log"} {
		f := newFakeAPI(t)
		f.addNodes(50)
		f.forbidden = []string{forbidden}
		if got := f.run("logs", "llama"); got.code != 1 || strings.Count(got.stderr, "Error from server (Forbidden)") != 1 {
			t.Errorf("without access to %s: %v", forbidden, got)
		}
	}
}

func TestLogLines(t *testing.T) {
	long := strings.Repeat("x", 3<<20)
	for name, c := range map[string]struct{ log, want string }{
		"empty line":       {"a\n\nb\n", "[n] a\n[n] \n[n] b\n"},
		"CRLF":             {"a\r\nb\r\n", "[n] a\n[n] b\n"},
		"progress bar":     {"\r10%\r20%\r30%\n", "[n] 10%\n[n] 20%\n[n] 30%\n"},
		"no last line end": {"a\nb", "[n] a\n[n] b\n"},
		"colours":          {"\x1b[1;31mred\x1b[0m\n", "[n] red\n"},
		"long":             {long + "\nb\n", "[n] " + long + "\n[n] b\n"},
	} {
		t.Run(name, func(t *testing.T) {
			node := &fakeNode{runs: [][]logRecord{nil}}
			for line := range strings.Lines(c.log) {
				node.write(line)
			}
			var out strings.Builder
			if err := node.source(&out).readOnce(t.Context(), corev1.PodLogOptions{}); err != nil {
				t.Fatal(err)
			}
			expect(t, out.String(), c.want)
		})
	}
}

func TestEndlessLineIsPrintedInPieces(t *testing.T) {
	var pieces, length int
	cursor := &logCursor{}
	err := cursor.read(strings.NewReader(created.Format(time.RFC3339)+" "+strings.Repeat("x", 2*maxLine)+"\n"), func(text string) {
		pieces, length = pieces+1, length+len(text)
	})
	if err != nil || pieces != 3 || length != 2*maxLine {
		t.Errorf("got %d bytes in %d pieces, error %v", length, pieces, err)
	}
}

// A container writes and restarts while its connections break at any byte and
// news of its restarts comes late. Every line must come out once, in order.
func TestFollowNeitherRepeatsNorLoses(t *testing.T) {
	for seed := range uint64(100) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			node := &fakeNode{runs: [][]logRecord{nil}, breaks: rand.New(rand.NewPCG(seed, 1))}
			var got, want strings.Builder
			source := node.source(&got)
			source.run.running = true
			done := make(chan error)
			go func() { done <- source.follow(t.Context()) }()

			for line := range 60 {
				node.write(fmt.Sprintf("line %d\rredrawn\n", line))
				fmt.Fprintf(&want, "[n] line %d\n[n] redrawn\n", line)
				time.Sleep(time.Duration(random.IntN(3)) * 400 * time.Millisecond)
				if line%20 == 10 {
					node.restart()
					time.Sleep(time.Duration(random.IntN(3)) * time.Second)
					source.update(func(run *containerRun) { run.restarts++ })
					// A node keeps one earlier run, so restarts must leave time to read it.
					time.Sleep(5 * time.Minute)
				}
			}
			node.mend()
			source.update(func(run *containerRun) { run.final = true })
			if err := <-done; err != nil {
				t.Fatal(err)
			}
			if got.String() != want.String() {
				t.Errorf("seed %d", seed)
				expect(t, got.String(), want.String())
			}
		})
	}
}

func TestFollowStartsAtTheTail(t *testing.T) {
	for tail, want := range map[int64]string{0: "[n] new\n", 2: "[n] b\n[n] c\n[n] new\n"} {
		synctest.Test(t, func(t *testing.T) {
			node := &fakeNode{runs: [][]logRecord{nil}}
			for _, line := range []string{"a\n", "b\n", "c\n"} {
				node.write(line)
				time.Sleep(time.Millisecond)
			}
			var got strings.Builder
			source := node.source(&got)
			source.run.running, source.tail = true, tail
			go func() {
				synctest.Wait()
				node.write("new\n")
				source.update(func(run *containerRun) { run.final = true })
			}()
			if err := source.follow(t.Context()); err != nil {
				t.Fatal(err)
			}
			expect(t, got.String(), want)
		})
	}
}

func TestFollowFindsARunThatEndedBeforeItsFirstRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		node := &fakeNode{runs: [][]logRecord{nil}}
		node.write("crash\n")
		time.Sleep(time.Minute)
		node.restart()
		node.write("again\n")
		var got strings.Builder
		source := node.source(&got)
		source.run.running = true
		go func() {
			synctest.Wait()
			source.update(func(run *containerRun) { run.restarts, run.final = 1, true })
		}()
		if err := source.follow(t.Context()); err != nil {
			t.Fatal(err)
		}
		expect(t, got.String(), "[n] again\n[n] crash\n")
	})
}

// fakeNode serves one container's log as a kubelet does.
type fakeNode struct {
	mu   sync.Mutex
	runs [][]logRecord
	// breaks decides which responses are cut short, if it is not nil.
	breaks *rand.Rand
}

type logRecord struct {
	stamp time.Time
	text  string
}

func (n *fakeNode) write(text string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.runs[len(n.runs)-1] = append(n.runs[len(n.runs)-1], logRecord{stamp: time.Now(), text: text})
}

func (n *fakeNode) restart() {
	// No two runs share an instant.
	time.Sleep(time.Millisecond)
	n.mu.Lock()
	defer n.mu.Unlock()
	n.runs = append(n.runs, nil)
}

func (n *fakeNode) mend() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.breaks = nil
}

func (n *fakeNode) source(out *strings.Builder) *logSource {
	return &logSource{label: "n", tail: -1, open: n.open, changed: make(chan struct{}),
		print: func(line string) { out.WriteString(line) }, notify: func(string, ...any) {}}
}

func (n *fakeNode) open(ctx context.Context, options *corev1.PodLogOptions) (io.ReadCloser, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	response := &fakeResponse{node: n, run: len(n.runs) - 1, options: options, canceled: ctx.Done()}
	if options.Previous {
		if response.run--; response.run < 0 {
			return nil, apierrors.NewBadRequest("previous terminated container not found")
		}
	}
	if options.TailLines != nil {
		response.next = max(len(n.runs[response.run])-int(*options.TailLines), 0)
	}
	if n.breaks != nil && n.breaks.IntN(2) == 0 {
		return io.NopCloser(io.MultiReader(io.LimitReader(response, n.breaks.Int64N(400)), iotest.ErrReader(errors.New("connection reset")))), nil
	}
	return io.NopCloser(response), nil
}

type fakeResponse struct {
	node      *fakeNode
	run, next int
	options   *corev1.PodLogOptions
	canceled  <-chan struct{}
	unsent    string
}

func (r *fakeResponse) Read(buffer []byte) (int, error) {
	for r.unsent == "" {
		if ended := r.advance(); ended {
			return 0, io.EOF
		}
		if r.unsent == "" {
			select {
			case <-r.canceled:
				return 0, context.Canceled
			case <-time.After(100 * time.Millisecond):
			}
		}
	}
	n := copy(buffer, r.unsent)
	r.unsent = r.unsent[n:]
	return n, nil
}

// advance loads the next record, and reports whether the response has ended.
func (r *fakeResponse) advance() bool {
	r.node.mu.Lock()
	defer r.node.mu.Unlock()
	for records := r.node.runs[r.run]; r.next < len(records); {
		record := records[r.next]
		r.next++
		if r.options.SinceTime == nil || !record.stamp.Before(r.options.SinceTime.Truncate(time.Second)) {
			r.unsent = record.stamp.Format(time.RFC3339Nano) + " " + record.text
			return false
		}
	}
	return !r.options.Follow || r.run < len(r.node.runs)-1
}
