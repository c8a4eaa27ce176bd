package trainer

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func minute(n int) time.Time { return time.Date(2027, 1, 1, 0, n, 0, 0, time.UTC) }

func conditionAt(kind string, status metav1.ConditionStatus, at int) []metav1.Condition {
	return []metav1.Condition{{Type: kind, Status: status, LastTransitionTime: metav1.NewTime(minute(at))}}
}

func TestPhaseOf(t *testing.T) {
	for name, tc := range map[string]struct {
		suspend    bool
		conditions []metav1.Condition
		steps      []JobStatus
		want       TrainJobPhase
	}{
		"new":                        {want: PhasePending},
		"pods wait for a node":       {steps: []JobStatus{{Active: 1}}, want: PhasePending},
		"ready":                      {steps: []JobStatus{{}, {Active: 1, Ready: 1}}, want: PhaseRunning},
		"second step has no pods":    {steps: []JobStatus{{Succeeded: 1}, {}}, want: PhasePending},
		"about to complete":          {steps: []JobStatus{{Succeeded: 1}, {Succeeded: 1}}, want: PhaseRunning},
		"about to fail":              {steps: []JobStatus{{Failed: 1}}, want: PhaseRunning},
		"second step waits":          {steps: []JobStatus{{Succeeded: 1}, {Active: 1}}, want: PhasePending},
		"resumed after a first step": {steps: []JobStatus{{Succeeded: 1}, {Suspended: 1}}, want: PhasePending},
		"suspended, pods still up":   {suspend: true, steps: []JobStatus{{Ready: 1}}, want: PhaseSuspended},
		"resumed, stale condition":   {conditions: conditionAt(ConditionSuspended, metav1.ConditionTrue, 0), want: PhasePending},
		"complete, then suspended":   {suspend: true, conditions: conditionAt(ConditionComplete, metav1.ConditionTrue, 0), want: PhaseComplete},
		"failed":                     {conditions: conditionAt(ConditionFailed, metav1.ConditionTrue, 0), steps: []JobStatus{{Ready: 1}}, want: PhaseFailed},
		"a false end":                {conditions: conditionAt(ConditionFailed, metav1.ConditionFalse, 0), want: PhasePending},
	} {
		job := &TrainJob{Spec: TrainJobSpec{Suspend: &tc.suspend}, Status: TrainJobStatus{Conditions: tc.conditions, JobsStatus: tc.steps}}
		if got := PhaseOf(job); got != tc.want {
			t.Errorf("%s: phase is %s, want %s", name, got, tc.want)
		}
	}
}

func TestDeriveStatus(t *testing.T) {
	const unset = -1
	type write struct {
		at         int
		change     func(*TrainJob)
		phase      TrainJobPhase
		start, end int
	}
	nothing := func(*TrainJob) {}
	suspend := func(on bool) func(*TrainJob) {
		return func(job *TrainJob) { job.Spec.Suspend, job.Generation = &on, job.Generation+1 }
	}
	set := func(kind string, status metav1.ConditionStatus, at int) func(*TrainJob) {
		return func(job *TrainJob) { job.Status.Conditions = conditionAt(kind, status, at) }
	}
	ready := func(job *TrainJob) { job.Status.JobsStatus = []JobStatus{{Ready: 1}} }
	remote := func(job *TrainJob) { job.Spec.ManagedBy, job.Spec.Suspend = ManagedByMultiKueue, new(true) }
	forge := func(job *TrainJob) {
		job.Status.Phase, job.Status.StartTime, job.Status.CompletionTime = PhaseFailed, nil, &metav1.Time{Time: minute(50)}
	}

	for name, writes := range map[string][]write{
		"a whole life": {
			{10, nothing, PhasePending, 10, unset},
			{11, forge, PhasePending, 10, unset},
			{12, suspend(true), PhaseSuspended, unset, unset},
			{13, suspend(false), PhasePending, 13, unset},
			{14, ready, PhaseRunning, 13, unset},
			{16, set(ConditionComplete, metav1.ConditionTrue, 15), PhaseComplete, 13, 15},
			{17, suspend(true), PhaseComplete, 13, 15},
			{18, suspend(false), PhaseComplete, 13, 15},
			{19, forge, PhaseComplete, 13, 15},
		},
		"an end dated in the future": {
			{10, nothing, PhasePending, 10, unset},
			{11, set(ConditionFailed, metav1.ConditionTrue, 59), PhaseFailed, 10, 11},
		},
		"an end dated before the start": {
			{10, nothing, PhasePending, 10, unset},
			{11, set(ConditionFailed, metav1.ConditionTrue, 1), PhaseFailed, 10, 10},
		},
		"imported after a resume": {
			{30, set(ConditionSuspended, metav1.ConditionFalse, 20), PhasePending, 20, unset},
		},
		"MultiKueue": {
			{10, remote, "", unset, unset},
			{11, suspend(false), "", unset, unset},
			{12, ready, PhaseRunning, 12, unset},
			{14, set(ConditionFailed, metav1.ConditionTrue, 13), PhaseFailed, 12, 13},
			{15, set(ConditionFailed, metav1.ConditionFalse, 15), PhaseRunning, 12, unset},
		},
	} {
		minuteOf := func(at *metav1.Time) int {
			if at == nil {
				return unset
			}
			return at.Minute()
		}
		var old *TrainJob
		job := &TrainJob{ObjectMeta: metav1.ObjectMeta{Generation: 1, CreationTimestamp: metav1.NewTime(minute(10))}}
		for _, w := range writes {
			w.change(job)
			DeriveStatus(job, old, minute(w.at))
			if s := job.Status; s.Phase != w.phase || minuteOf(s.StartTime) != w.start || minuteOf(s.CompletionTime) != w.end {
				t.Errorf("%s, minute %d: got %q from %d to %d, want %q from %d to %d",
					name, w.at, s.Phase, minuteOf(s.StartTime), minuteOf(s.CompletionTime), w.phase, w.start, w.end)
			}
			old = job.DeepCopy()
		}
	}
}
