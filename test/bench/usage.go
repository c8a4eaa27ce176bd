package main

import (
	"context"
	"fmt"
	"time"

	"github.com/prometheus/procfs"
)

func (r *run) stat(process string) (procfs.ProcStat, error) {
	proc, err := procfs.NewProc(r.cluster.PID(process))
	if err != nil {
		return procfs.ProcStat{}, fmt.Errorf("reading the usage of %s: %w", process, err)
	}
	return proc.Stat()
}

func (r *run) cpuTime(processes ...string) (total time.Duration, err error) {
	for _, process := range processes {
		stat, err := r.stat(process)
		if err != nil {
			return 0, err
		}
		total += time.Duration(stat.CPUTime() * float64(time.Second))
	}
	return total, nil
}

func (r *run) residentBytes(process string) (float64, error) {
	stat, err := r.stat(process)
	return float64(stat.ResidentMemory()), err
}

// settle waits until the cluster has finished what earlier requests set off,
// so that the work counts where it was caused and disturbs nothing later.
func (r *run) settle(ctx context.Context) error {
	const (
		window = time.Second / 2
		// Several times what an idle cluster uses.
		quiet = window / 5
	)
	ctx, cancel := context.WithTimeoutCause(ctx, 30*time.Minute, fmt.Errorf("the cluster of %s does not come to rest", r.side))
	defer cancel()
	before, err := r.cpuTime(r.cluster.Processes()...)
	for err == nil {
		if err := sleep(ctx, window); err != nil {
			return err
		}
		var after time.Duration
		if after, err = r.cpuTime(r.cluster.Processes()...); after-before < quiet {
			break
		}
		before = after
	}
	return err
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
