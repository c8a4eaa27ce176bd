package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

const acceptTable = "application/json;as=Table;v=v1;g=meta.k8s.io"

// operation is one timed step, done for the i-th time.
type operation func(ctx context.Context, i int) error

func request(user *cluster.Client, method, path string) *rest.Request {
	return user.Kube.CoreV1().RESTClient().Verb(method).AbsPath(path).
		SetHeader("Accept", runtime.ContentTypeJSON).SetHeader("Content-Type", runtime.ContentTypeJSON)
}

// send reads the whole answer and decodes none of it: the load generator shares its cores with the cluster.
func send(ctx context.Context, request *rest.Request) error {
	answer, err := request.DoRaw(ctx)
	if err != nil {
		return fmt.Errorf("%s: %w: %s", request.URL().Path, err, answer)
	}
	return nil
}

func (b *batch) create(ctx context.Context, i int) error {
	return send(ctx, request(b.user, http.MethodPost, b.path).Body(b.body(i)))
}

func (b *batch) apply(ctx context.Context, i int) error {
	return send(ctx, request(b.user, http.MethodPatch, b.item(i)).Param("fieldManager", userName).
		SetHeader("Content-Type", string(types.ApplyYAMLPatchType)).Body(b.body(i)))
}

func (b *batch) patchStatus(ctx context.Context, i int) error {
	const patch = `{"status":{"jobsStatus":[{"name":"node","active":0,"ready":0,"succeeded":0,"failed":0,"suspended":1}]}}`
	return send(ctx, request(b.user, http.MethodPatch, b.item(i)+"/status").
		SetHeader("Content-Type", string(types.MergePatchType)).Body([]byte(patch)))
}

func (b *batch) get(ctx context.Context, i int) error {
	return send(ctx, request(b.user, http.MethodGet, b.item(i)))
}

func (b *batch) render(ctx context.Context, i int) error {
	return send(ctx, request(b.user, http.MethodGet, b.item(i)+"/render"))
}

func (b *batch) delete(ctx context.Context, i int) error {
	return send(ctx, request(b.user, http.MethodDelete, b.item(i)))
}

func (b *batch) list(ctx context.Context, _ int) error {
	return send(ctx, request(b.user, http.MethodGet, b.path))
}

func (b *batch) table(ctx context.Context, _ int) error {
	return send(ctx, request(b.user, http.MethodGet, b.path).SetHeader("Accept", acceptTable))
}

// search looks at every job and finds none.
func (b *batch) search(ctx context.Context, _ int) error {
	return send(ctx, request(b.user, http.MethodGet, b.path).Param("fieldSelector", "status.phase=Failed"))
}

// head returns the store's revision, and whether the batch has any job.
func (b *batch) head(ctx context.Context) (revision string, empty bool, err error) {
	list, err := b.user.Trainer.TrainerV1alpha1().TrainJobs(b.namespace).List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return "", false, err
	}
	return list.ResourceVersion, len(list.Items) == 0, nil
}

// inParallel does op for from <= i < to, over all clients, and returns how long that took.
func (r *run) inParallel(ctx context.Context, from, to int, op operation) (time.Duration, error) {
	start := time.Now()
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(r.clients)
	for i := from; i < to && groupCtx.Err() == nil; i++ {
		group.Go(func() error { return op(groupCtx, i) })
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	return time.Since(start), ctx.Err()
}

// recordRate records how many of count operations a second all clients get through.
func (r *run) recordRate(ctx context.Context, label string, count int, op operation) error {
	took, err := r.inParallel(ctx, 0, count, op)
	if err != nil {
		return err
	}
	r.record(label, perSecond, float64(count)/took.Seconds())
	return r.settle(ctx)
}

// medianTime does op count times, one after the other, and returns the median in milliseconds.
func medianTime(ctx context.Context, count int, op operation) (float64, error) {
	times := make([]float64, count)
	for i := range times {
		start := time.Now()
		if err := op(ctx, i); err != nil {
			return 0, err
		}
		times[i] = inMilliseconds(time.Since(start))
	}
	return median(times), nil
}

func (r *run) recordTime(ctx context.Context, label string, count int, op operation) error {
	took, err := medianTime(ctx, count, op)
	if err == nil {
		r.record(label, milliseconds, took)
	}
	return err
}

func inMilliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
