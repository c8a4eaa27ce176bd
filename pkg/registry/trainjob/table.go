package trainjob

import (
	"context"
	"errors"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/revision"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/table"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
)

var columns = []metav1.TableColumnDefinition{
	table.Name,
	{Name: "State", Type: "string", Description: "Pending, Running, Suspended, Complete or Failed."},
	{Name: "Runtime", Type: "string", Description: "The runtime that the job was created from."},
	{Name: "Nodes", Type: "integer", Description: "Training nodes, from the job or else its runtime."},
	{Name: "Progress", Type: "string", Description: "The progress that the training code last reported."},
	{Name: "Duration", Type: "string", Description: "Time from the start or latest resume to the end, or to now."},
	table.Age,
	{Name: "ETA", Type: "string", Priority: 1, Description: "The remaining time that the training code last reported."},
	{Name: "GPUs", Type: "integer", Priority: 1, Description: "GPUs over all nodes."},
	{Name: "Queue", Type: "string", Priority: 1, Description: "The Kueue queue."},
	{Name: "Reason", Type: "string", Priority: 1, Description: "Why the job ended, is suspended or is blocked."},
}

type tableConvertor struct {
	revisions *revision.Store
}

func (c tableConvertor) ConvertToTable(ctx context.Context, obj, options runtime.Object) (*metav1.Table, error) {
	now := time.Now()
	// Thousands of rows share a few revisions.
	pinned := map[string]*revision.Revision{}
	return table.Build(obj, options, columns, func(obj runtime.Object) ([]any, error) {
		job := obj.(*trainer.TrainJob)
		hash := revision.HashOf(job)
		rev, seen := pinned[hash]
		if !seen {
			// A watch's bookmark has no pin, and a late delete event may have lost it.
			var err error
			if rev, err = c.revisions.Get(ctx, job); err != nil && !errors.Is(err, revision.ErrMissing) {
				return nil, err
			}
			pinned[hash] = rev
		}
		var size render.Size
		if rev != nil {
			size = render.SizeOf(job, &rev.Runtime.Spec)
		}
		return cells(job, size, now), nil
	})
}

func cells(job *trainer.TrainJob, size render.Size, now time.Time) []any {
	phase := trainer.PhaseOf(job)
	progress, eta := table.None, table.None
	if report := job.Status.TrainerStatus; report != nil {
		if report.ProgressPercentage != nil {
			progress = strconv.Itoa(int(*report.ProgressPercentage)) + "%"
		}
		if report.EstimatedRemainingSeconds != nil && (phase == trainer.PhaseRunning || phase == trainer.PhasePending) {
			eta = duration.HumanDuration(time.Duration(*report.EstimatedRemainingSeconds) * time.Second)
		}
	}
	return []any{
		table.Text(job.Name), string(phase), table.Text(job.Spec.RuntimeRef.Name), int64(size.Nodes), progress, runTime(&job.Status, now), table.AgeOf(job),
		eta, int64(size.Nodes) * size.GPUsPerNode, table.Text(job.Labels[trainer.QueueLabel]), table.Text(reason(job)),
	}
}

func runTime(status *trainer.TrainJobStatus, now time.Time) string {
	if status.StartTime == nil {
		return table.None
	}
	if status.CompletionTime != nil {
		now = status.CompletionTime.Time
	}
	return duration.HumanDuration(now.Sub(status.StartTime.Time))
}

// reason picks what explains the job's state best.
func reason(job *trainer.TrainJob) string {
	if final := job.Status.FinalCondition(); final != nil {
		return final.Reason
	}
	if blocked := meta.FindStatusCondition(job.Status.Conditions, trainer.ConditionBlocked); blocked != nil && blocked.Status == metav1.ConditionTrue {
		return blocked.Reason
	}
	switch {
	case !job.Spec.Suspended():
		return ""
	case job.Labels[trainer.QueueLabel] != "":
		return "Queued"
	}
	return "Suspended"
}
