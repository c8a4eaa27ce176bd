package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"time"
)

// progressReporter starts a job, and returns an operation that reports as its pod.
func (r *run) progressReporter(ctx context.Context) (operation, error) {
	b, pods, err := r.startJob(ctx, 1)
	if err != nil {
		return nil, err
	}
	token, err := r.cluster.BoundToken(ctx, &pods[0])
	if err != nil {
		return nil, err
	}
	pod, err := r.cluster.WithToken(b.namespace, token)
	return func(ctx context.Context, i int) error {
		report := fmt.Appendf(nil, `{"trainerStatus":{"lastUpdatedTime":%q,"progressPercentage":%d,"metrics":[{"name":"step","value":"%d"}]}}`,
			time.Now().Format(time.RFC3339), i%100, i)
		return send(ctx, request(pod, http.MethodPost, b.item(0)+"/progress").Body(report))
	}, err
}

// flood times new jobs while every client reports for one other job, as fast as it is answered.
func (r *run) flood(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	report, err := r.progressReporter(ctx)
	if err != nil {
		return err
	}
	b, err := r.newBatch(ctx, torchJob())
	if err != nil {
		return err
	}
	jobSets, err := r.watchJobSets(ctx, b.namespace, r.samples)
	if err != nil {
		return err
	}
	flooded := make(chan error)
	go func() {
		_, err := r.inParallel(ctx, 0, math.MaxInt, report)
		flooded <- err
	}()
	_, arrived, err := r.oneAtATime(ctx, jobSets, 0, b.create)
	cancel()
	if floodErr := <-flooded; !errors.Is(floodErr, context.Canceled) {
		return errors.Join(err, floodErr)
	}
	if err == nil {
		r.record("One create, to its JobSet, p50, during a flood of progress reports", milliseconds, arrived)
	}
	return err
}
