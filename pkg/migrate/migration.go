// Package migrate moves a live Kubeflow Trainer installation into our store, and
// back, without restarting a pod. Whatever a TrainJob owns is detached for as
// long as its owner may be missing. Every step can be repeated, and how far the
// work has come is recorded in the host, so an interrupted run is simply run again.
package migrate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/recovery"
)

const (
	// patience bounds each wait for another component.
	patience     = 5 * time.Minute
	pollInterval = 250 * time.Millisecond
	// workers write to the host at once.
	workers = 16
)

type migration struct {
	recovery.Target
	kube       kubernetes.Interface
	dynamic    dynamic.Interface
	metadata   metadata.Interface
	dependents *recovery.Dependents
	state      state
}

func open(ctx context.Context, target recovery.Target) (m *migration, err error) {
	target.Host = rest.CopyConfig(target.Host)
	target.Host.WarningHandler = rest.NoWarnings{}
	m = &migration{Target: target}
	if m.kube, err = kubernetes.NewForConfig(target.Host); err != nil {
		return nil, err
	}
	if m.dynamic, err = dynamic.NewForConfig(target.Host); err != nil {
		return nil, err
	}
	if m.metadata, err = metadata.NewForConfig(target.Host); err != nil {
		return nil, err
	}
	if m.dependents, err = recovery.NewDependents(target.Host); err != nil {
		return nil, err
	}
	return m, m.loadState(ctx)
}

func (m *migration) printf(format string, args ...any) {
	_, _ = io.WriteString(m.Progress, fmt.Sprintf(format, args...)+"\n")
}

type step struct {
	title string
	run   func(context.Context) error
}

// perform takes the steps in order, or only lists them.
func (m *migration) perform(ctx context.Context, execute bool, steps []step) error {
	if err := m.findOwnedKinds(ctx); err != nil {
		return err
	}
	for i, step := range steps {
		m.printf("[%d/%d] %s", i+1, len(steps), step.title)
		if !execute {
			continue
		}
		// The host takes a moment to notice changed webhooks, policies and CRDs.
		settle := wait.Backoff{Duration: pollInterval, Factor: 2, Steps: 8}
		err := retry.OnError(settle, func(err error) bool {
			return ctx.Err() == nil && (apierrors.IsInternalError(err) || apierrors.IsServiceUnavailable(err) || apierrors.IsConflict(err))
		}, func() error { return step.run(ctx) })
		if err != nil {
			return fmt.Errorf("%w\nJobs keep running. Run the same command again to go on, or \"migrate reverse\" to go back", err)
		}
	}
	if !execute {
		m.printf("Nothing was changed. Add --execute to take these steps.")
	}
	return nil
}

// await polls until pending returns nil, and says what it waits for if that is not at once.
func (m *migration) await(ctx context.Context, pending func(context.Context) error) error {
	var last error
	nextNotice := time.Now().Add(2 * time.Second)
	err := wait.PollUntilContextTimeout(ctx, pollInterval, patience, true, func(context.Context) (bool, error) {
		if last = pending(ctx); last != nil && time.Now().After(nextNotice) {
			m.printf("      Waiting: %v", last)
			nextNotice = time.Now().Add(20 * time.Second)
		}
		return last == nil, nil
	})
	if err != nil {
		return errors.Join(last, err)
	}
	return nil
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func ignoreExisting(err error) error {
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}
