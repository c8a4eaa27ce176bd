package controller

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record/util"
	"k8s.io/klog/v2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const (
	eventSource = "trainjob-apiserver"
	// maxPendingEvents bounds the memory held for a host that takes no events.
	maxPendingEvents = 50_000
	// reasonCreationFailed is what Kubeflow Trainer's users already alert on.
	reasonCreationFailed = "TrainJobResourcesCreationFailed"
)

// A notice is what an event says.
type notice struct {
	eventType, reason, message string
}

// An event is a notice that waits to be written. client-go's recorder would
// write it at once, in competition with JobSets, and drops what exceeds a
// thousand in a burst.
type event struct {
	notice
	job owner
	at  time.Time
}

// transitions derives notices from the stored status, so each is told once, and only if true.
func transitions(old, job *trainer.TrainJob) []notice {
	if job.Spec.ManagedBy == trainer.ManagedByMultiKueue {
		return nil
	}
	var notices []notice
	if condition := changed(old, job, trainer.ConditionSuspended); condition != nil {
		notices = append(notices, notice{corev1.EventTypeNormal, condition.Reason, condition.Message})
	}
	if condition := changed(old, job, trainer.ConditionBlocked); condition != nil {
		reason := reasonCreationFailed
		if condition.Reason == troubleJobSetAhead.reason {
			reason = condition.Reason
		}
		notices = append(notices, notice{corev1.EventTypeWarning, reason, condition.Message})
	}
	if beganRunning(old, job) {
		notices = append(notices, notice{corev1.EventTypeNormal, string(trainer.PhaseRunning), "TrainJob is running"})
	}
	if final := job.Status.FinalCondition(); final != nil && old.Status.FinalCondition() == nil {
		eventType := corev1.EventTypeNormal
		if final.Type == trainer.ConditionFailed {
			eventType = corev1.EventTypeWarning
		}
		notices = append(notices, notice{eventType, final.Type, final.Reason + ": " + final.Message})
	}
	return notices
}

// changed returns a condition that is new or has a new reason.
func changed(old, job *trainer.TrainJob, conditionType string) *metav1.Condition {
	before := meta.FindStatusCondition(old.Status.Conditions, conditionType)
	after := meta.FindStatusCondition(job.Status.Conditions, conditionType)
	if before != nil && after != nil && before.Reason == after.Reason {
		return nil
	}
	return after
}

func beganRunning(old, job *trainer.TrainJob) bool {
	return job.Status.Phase == trainer.PhaseRunning && old.Status.Phase != trainer.PhaseRunning
}

func (c *Controller) announce(job *trainer.TrainJob, notices ...notice) {
	for _, n := range notices {
		if c.pendingEvents.Load() >= maxPendingEvents {
			return
		}
		c.pendingEvents.Add(1)
		e := &event{notice: n, job: ownerFor(job), at: time.Now()}
		c.queue.add(task{job: e.job.name, event: e}, announcing)
	}
}

// writeEvent tries once. All that an event says is also in the job's status.
func (c *Controller) writeEvent(ctx context.Context, e *event) {
	defer c.pendingEvents.Add(-1)
	name, at := e.job.name, metav1.NewTime(e.at)
	_, err := c.host.CoreV1().Events(name.Namespace).Create(ctx, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Name: util.GenerateEventName(name.Name, e.at.UnixNano())},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: trainer.OwnerKind.GroupVersion().String(),
			Kind:       trainer.OwnerKind.Kind,
			Namespace:  name.Namespace,
			Name:       name.Name,
			UID:        e.job.uid,
		},
		Type:                e.eventType,
		Reason:              e.reason,
		Message:             e.message,
		Source:              corev1.EventSource{Component: eventSource},
		ReportingController: trainer.ManagedByController,
		// The Python SDK skips events that lack a first timestamp.
		FirstTimestamp: at,
		LastTimestamp:  at,
		Count:          1,
	}, metav1.CreateOptions{})
	if err != nil {
		klog.FromContext(ctx).V(2).Info("Dropped an event", "job", name, "reason", e.reason, "err", err)
	}
}
