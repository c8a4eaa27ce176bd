package cli

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
)

// containerKey tells containers apart across pods that reuse a name.
type containerKey struct {
	pod       types.UID
	container string
}

func (t logTarget) key() containerKey {
	return containerKey{pod: t.pod.UID, container: t.container.Name}
}

// logFollower keeps one logSource running for each wanted container.
type logFollower struct {
	*logsOptions
	sources map[containerKey]*logSource
	reading sync.WaitGroup
	// abort ends the command, and incomplete only changes its exit code.
	abort      context.CancelCauseFunc
	incomplete atomic.Bool
}

// followAll prints lines as they come, until the job is over and every log is
// read to its end. Only the containers that exist already are subject to --tail.
func (o *logsOptions) followAll(ctx context.Context, observed *observer, existing []logTarget) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	f := &logFollower{logsOptions: o, sources: map[containerKey]*logSource{}, abort: abort}
	for _, target := range existing {
		f.start(ctx, target, target.run(false), target.container.RestartCount, o.tail)
	}
	if err := observed.follow(ctx, func(s *snapshot) error { return f.track(ctx, s) }); err != nil {
		abort(err)
	}
	f.reading.Wait()
	if ctx.Err() == nil && f.incomplete.Load() {
		return errReported
	}
	return context.Cause(ctx)
}

// track tells each source what has become of its container, and starts new ones.
func (f *logFollower) track(ctx context.Context, s *snapshot) error {
	targets, err := f.targets(s)
	if err != nil {
		return err
	}
	present := map[containerKey]bool{}
	for _, target := range targets {
		present[target.key()] = true
		now := target.run(s.over())
		if source := f.sources[target.key()]; source != nil {
			source.update(func(run *containerRun) { *run = now })
		} else {
			f.start(ctx, target, now, 0, -1)
		}
	}
	// A pod can outlast its owners, and its log stays readable until it goes.
	for key, source := range f.sources {
		if !present[key] {
			source.update(func(run *containerRun) { run.final = run.final || s.over() || !s.existing.Has(key.pod) })
		}
	}
	return nil
}

func (t logTarget) run(jobOver bool) containerRun {
	phase := t.pod.Status.Phase
	return containerRun{
		restarts: t.container.RestartCount,
		running:  t.container.State.Running != nil,
		final:    jobOver || phase == corev1.PodSucceeded || phase == corev1.PodFailed,
	}
}

func (f *logFollower) start(ctx context.Context, target logTarget, run containerRun, firstRun int32, tail int64) {
	source := f.newSource(target, func(line string) {
		if _, err := io.WriteString(f.out, line); err != nil {
			f.abort(err)
		}
	})
	source.run, source.restarts, source.tail = run, firstRun, tail
	f.sources[target.key()] = source
	f.reading.Go(func() {
		err := source.follow(ctx)
		if apierrors.IsForbidden(err) {
			f.abort(err)
		} else if err != nil {
			f.notify("%s", describeError(fmt.Errorf("%s: %w", source.label, err)))
			f.incomplete.Store(true)
		}
	})
}
