package trainjob

import (
	"fmt"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/table"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
)

func TestCells(t *testing.T) {
	end := func(job *trainer.TrainJob, reason string) {
		job.Status.CompletionTime = &metav1.Time{Time: longAgo.Add(5 * time.Minute)}
		job.Status.Conditions = []metav1.Condition{{Type: trainer.ConditionFailed, Status: metav1.ConditionTrue, Reason: reason}}
	}
	for want, change := range map[string]func(*trainer.TrainJob){
		"[job Running torch 2 40% 60m 10m 16 <none> <none>]":   func(*trainer.TrainJob) {},
		"[job Failed torch 2 40% 5m <none> 16 <none> Expired]": func(job *trainer.TrainJob) { end(job, "Expired") },
		"[job Failed torch 2 40% 5m <none> 16 <none> �[2J���]": func(job *trainer.TrainJob) { end(job, "\x1b[2J\u009b\u202e\n") },
		"[job Pending torch 2 <none> <none> <none> 16 <none> ChildRefused]": func(job *trainer.TrainJob) {
			job.Status = trainer.TrainJobStatus{Conditions: []metav1.Condition{
				{Type: trainer.ConditionSuspended, Status: metav1.ConditionFalse, Reason: "Resumed"},
				{Type: trainer.ConditionBlocked, Status: metav1.ConditionTrue, Reason: "ChildRefused"},
			}}
		},
		"[job Suspended torch 2 40% <none> <none> 16 research Queued]": func(job *trainer.TrainJob) {
			job.Labels, job.Spec.Suspend, job.Status.StartTime = map[string]string{trainer.QueueLabel: "research"}, new(true), nil
		},
	} {
		job := &trainer.TrainJob{
			ObjectMeta: metav1.ObjectMeta{Name: "job"},
			Spec:       trainer.TrainJobSpec{RuntimeRef: trainer.RuntimeRef{Name: "torch"}},
			Status: trainer.TrainJobStatus{
				StartTime:     &longAgo,
				JobsStatus:    []trainer.JobStatus{{Ready: 1}},
				TrainerStatus: &trainer.TrainerStatus{ProgressPercentage: new(int32(40)), EstimatedRemainingSeconds: new(int32(600))},
			},
		}
		change(job)
		row := cells(job, render.Size{Nodes: 2, GPUsPerNode: 8}, longAgo.Add(time.Hour))
		age := slices.Index(columns, table.Age)
		if got := fmt.Sprint(slices.Delete(row, age, age+1)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
