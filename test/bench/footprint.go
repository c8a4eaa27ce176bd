package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// auditPolicy has the host log one line for each write of our server.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- level: None
  resources: [{group: authentication.k8s.io}, {group: authorization.k8s.io}]
- level: Metadata
  users: ["system:serviceaccount:` + cluster.SystemNamespace + `:` + cluster.Server + `"]
  verbs: [create, update, patch, delete, deletecollection]
`

func (r *run) auditLog() string { return r.cluster.Path("audit.jsonl") }

func (r *run) auditServerWrites() error {
	policy := r.cluster.Path("audit-policy.yaml")
	r.cluster.HostArgs = []string{"--audit-policy-file=" + policy, "--audit-log-path=" + r.auditLog(), "--audit-log-maxsize=10000"}
	return os.WriteFile(policy, []byte(auditPolicy), 0o600)
}

// fill submits --stored jobs whose JobSets are left alone by JobSet's controller,
// which would take many minutes to give each its Job.
func (r *run) fill(ctx context.Context) (*batch, error) {
	j, runtimes := torchJob(), r.user.Trainer.TrainerV1alpha1().ClusterTrainingRuntimes()
	rt, err := runtimes.Get(ctx, j.runtime, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	j.runtime += "-unmanaged"
	rt.Name, rt.ResourceVersion, rt.Spec.Template.Spec.ManagedBy = j.runtime, "", new("example.com/bench")
	if _, err := runtimes.Create(ctx, rt, metav1.CreateOptions{}); err != nil {
		return nil, err
	}
	result, err := r.submit(ctx, j, r.stored)
	return result.batch, err
}

func (r *run) resident(ctx context.Context) error {
	b, err := r.fill(ctx)
	if err != nil {
		return err
	}
	at := fmt.Sprintf("at %d jobs with JobSets", r.stored)
	memory, err := r.residentBytes(cluster.Server)
	if err != nil {
		return err
	}
	r.record("Resident memory, etcd included, "+at, mebibytes, memory/(1<<20))
	if err := r.recordIdle(ctx, b, at); err != nil {
		return err
	}
	restart, err := r.restartTime(ctx)
	if err == nil {
		r.record("Restart to ready "+at, milliseconds, restart)
	}
	return err
}

// scale gives every figure for one job, so that the two sizes compare.
func (r *run) scale(ctx context.Context) error {
	b, err := r.newBatch(ctx, storedJob())
	if err != nil {
		return err
	}
	stored := 0
	for _, size := range []int{r.stored, 10 * r.stored} {
		at := fmt.Sprintf("at %d stored jobs", size)
		took, err := r.inParallel(ctx, stored, size, b.create)
		if err := errors.Join(err, r.settle(ctx)); err != nil {
			return err
		}
		r.record(fmt.Sprintf("Creates, from %d to %d stored jobs", stored, size), perSecond, float64(size-stored)/took.Seconds())
		stored = size

		memory, memoryErr := r.residentBytes(cluster.Server)
		idleErr := r.recordIdle(ctx, b, at)
		list, listErr := medianTime(ctx, listSamples, b.list)
		table, tableErr := medianTime(ctx, listSamples, b.table)
		restart, restartErr := r.restartTime(ctx)
		if err := errors.Join(memoryErr, idleErr, listErr, tableErr, restartErr); err != nil {
			return err
		}
		r.record("Resident memory a job "+at, kibibytes, memory/1024/float64(size))
		r.record("List time a job "+at, microseconds, 1000*list/float64(size))
		r.record("Table time a job "+at, microseconds, 1000*table/float64(size))
		r.record("Restart time a job "+at, microseconds, 1000*restart/float64(size))
	}
	return nil
}

// activity is a reading of our server's counters.
type activity struct {
	cpu                     time.Duration
	storeWrites, hostWrites int
}

func (r *run) activity(ctx context.Context, b *batch) (activity, error) {
	revision, _, err := b.head(ctx)
	if err != nil {
		return activity{}, err
	}
	storeWrites, revisionErr := strconv.Atoi(revision)
	audited, auditErr := os.ReadFile(r.auditLog())
	cpu, cpuErr := r.cpuTime(cluster.Server)
	return activity{cpu, storeWrites, bytes.Count(audited, []byte("\n"))}, errors.Join(revisionErr, auditErr, cpuErr)
}

func (r *run) recordIdle(ctx context.Context, b *batch, at string) error {
	// The store records its position a few seconds after the last write.
	const lastWork = 12 * time.Second
	if err := sleep(ctx, lastWork); err != nil {
		return err
	}
	before, err := r.activity(ctx, b)
	if err != nil {
		return err
	}
	if err := sleep(ctx, r.idle); err != nil {
		return err
	}
	after, err := r.activity(ctx, b)
	if err != nil {
		return err
	}
	idle := fmt.Sprintf("Idle for %s %s: ", r.idle, at)
	r.record(idle+"CPU", percentOfCore, 100*(after.cpu-before.cpu).Seconds()/r.idle.Seconds())
	r.record(idle+"writes to the store", count, float64(after.storeWrites-before.storeWrites))
	r.record(idle+"writes to the host", count, float64(after.hostWrites-before.hostWrites))
	return nil
}

// restartTime returns the median milliseconds from the start of the process until it passes its readiness probe.
func (r *run) restartTime(ctx context.Context) (float64, error) {
	process, err := r.cluster.ServerProcess(ctx, cluster.Server)
	if err != nil {
		return 0, err
	}
	server, err := r.serverClient(ctx)
	if err != nil {
		return 0, err
	}
	ready := func(ctx context.Context) error { return send(ctx, server.Get().AbsPath("/readyz").MaxRetries(0)) }
	var times []float64
	for range r.rounds {
		if err := r.cluster.Stop(cluster.Server); err != nil {
			return 0, err
		}
		start := time.Now()
		if err := errors.Join(r.cluster.Run(process), r.cluster.Await(ctx, cluster.Server, ready)); err != nil {
			return 0, err
		}
		times = append(times, inMilliseconds(time.Since(start)))
		if err := errors.Join(r.cluster.AwaitServer(ctx, cluster.Server), r.settle(ctx)); err != nil {
			return 0, err
		}
	}
	return median(times), nil
}
