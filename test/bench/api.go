package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// listSamples is few, because one list of a large set is much work.
const listSamples = 5

// fewJobs is the size of the small set that reads are timed on.
const fewJobs = 100

func (r *run) reads(ctx context.Context) error {
	b, err := r.newBatch(ctx, storedJob())
	if err != nil {
		return err
	}
	if _, err := r.inParallel(ctx, 0, fewJobs, b.create); err != nil {
		return err
	}
	if err := r.settle(ctx); err != nil {
		return err
	}
	return r.recordReads(ctx, b, fewJobs)
}

func (r *run) recordReads(ctx context.Context, b *batch, count int) error {
	err := errors.Join(
		r.recordTime(ctx, fmt.Sprintf("List of %d jobs", count), listSamples, b.list),
		r.recordTime(ctx, fmt.Sprintf("Table of %d jobs", count), listSamples, b.table))
	// Trainer has no field selectors and no preview, and ships with progress off.
	if err != nil || r.side != ours {
		return err
	}
	report, err := r.progressReporter(ctx)
	if err != nil {
		return err
	}
	return errors.Join(
		r.recordTime(ctx, fmt.Sprintf("Field selector over %d jobs", count), listSamples, b.search),
		r.recordTime(ctx, fmt.Sprintf("Render at %d jobs, p50", count), min(r.samples, count), b.render),
		r.recordTime(ctx, fmt.Sprintf("Progress report at %d jobs, p50", count), r.samples, report),
		r.recordRate(ctx, fmt.Sprintf("Progress reports of one job at %d jobs", count), 10*r.samples, report))
}

func (r *run) api(ctx context.Context) error {
	b, err := r.newBatch(ctx, storedJob())
	if err != nil {
		return err
	}
	if err := r.recordRate(ctx, fmt.Sprintf("Creates, API only, %d", r.stored), r.stored, b.create); err != nil {
		return err
	}
	if err := r.recordReads(ctx, b, r.stored); err != nil {
		return err
	}
	// A part of the set gives the rate, and is still well past any client's burst allowance.
	part := max(1, r.stored/5)
	if err := r.recordRate(ctx, fmt.Sprintf("Status patches, %d distinct names", part), part, b.patchStatus); err != nil {
		return err
	}
	applied, err := r.newBatch(ctx, storedJob())
	if err != nil {
		return err
	}
	if err := r.recordRate(ctx, fmt.Sprintf("Server-side applies, API only, %d", part), part, applied.apply); err != nil {
		return err
	}
	return r.deleteAll(ctx, b)
}

func (r *run) deleteAll(ctx context.Context, b *batch) error {
	start := time.Now()
	if _, err := r.inParallel(ctx, 0, r.stored, b.delete); err != nil {
		return err
	}
	err := r.cluster.Await(ctx, cluster.Host, func(ctx context.Context) error {
		_, empty, err := b.head(ctx)
		if err == nil && !empty {
			return errors.New("deleted jobs linger")
		}
		return err
	})
	if err == nil {
		r.record(fmt.Sprintf("Deletes, %d, until all are gone", r.stored), perSecond, float64(r.stored)/time.Since(start).Seconds())
	}
	return err
}

func (r *run) watch(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, cluster.Patience)
	defer cancel()
	b, err := r.newBatch(ctx, storedJob())
	if err != nil {
		return err
	}
	revision, _, err := b.head(ctx)
	if err != nil {
		return err
	}
	var watchers errgroup.Group
	for range r.watchers {
		events, err := request(r.user, http.MethodGet, b.path).Param("watch", "true").Param("resourceVersion", revision).Stream(ctx)
		if err != nil {
			return err
		}
		watchers.Go(func() error { return awaitAdded(events, r.samples) })
	}
	start := time.Now()
	if _, err := r.inParallel(ctx, 0, r.samples, b.create); err != nil {
		return err
	}
	if err := watchers.Wait(); err != nil {
		return err
	}
	r.record(fmt.Sprintf("%d creates, until %d watchers have seen them", r.samples, r.watchers), milliseconds, inMilliseconds(time.Since(start)))
	return nil
}

func awaitAdded(events io.ReadCloser, count int) error {
	defer events.Close()
	lines := bufio.NewScanner(events)
	for count > 0 {
		if !lines.Scan() {
			return errors.Join(fmt.Errorf("a watch ended %d jobs early", count), lines.Err())
		}
		if bytes.HasPrefix(lines.Bytes(), []byte(`{"type":"ADDED"`)) {
			count--
		}
	}
	return nil
}
