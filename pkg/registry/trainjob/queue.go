package trainjob

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
)

// checkQueue holds an update of a queued job against the runtime as Kueue reads it now.
func (s *strategy) checkQueue(ctx context.Context, job, old *trainer.TrainJob) ([]string, field.ErrorList) {
	live, err := s.Runtimes.Current(ctx, job.Spec.RuntimeRef)
	if err != nil {
		return nil, field.ErrorList{field.InternalError(field.NewPath("spec", "runtimeRef"), err)}
	}
	warnings, errs := render.AdmitQueued(job, old, runtimeOf(pinOf(ctx).revision), runtimeOf(live), s.Render)
	if len(errs) > 0 && job.PlacedByKueue() && !old.PlacedByKueue() && !pinOf(ctx).dryRun {
		s.recordRefusedAdmission(ctx, old, errs)
	}
	return warnings, errs
}

// recordRefusedAdmission tells the job's owner what Kueue would only log. The
// fixed name makes one event of all Kueue's retries.
func (s *strategy) recordRefusedAdmission(ctx context.Context, job *trainer.TrainJob, errs field.ErrorList) {
	now := metav1.Now()
	_, err := s.Events.Events(job.Namespace).Create(ctx, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%s.%s.%d", job.Name, job.UID, job.Generation)},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: trainer.OwnerKind.GroupVersion().String(), Kind: trainer.TrainJobKind, Namespace: job.Namespace, Name: job.Name, UID: job.UID,
		},
		Type: corev1.EventTypeWarning, Reason: "AdmissionRefused", Message: errs[0].Error(),
		Source: corev1.EventSource{Component: "trainjob-apiserver"}, FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		utilruntime.HandleErrorWithContext(ctx, err, "Could not record a refused admission", "namespace", job.Namespace, "job", job.Name)
	}
}

// keepCommandOnPut undoes what Kueue does to its copy of a TorchTune or Flux
// job while sizing it. It then writes that copy back, with the container's
// final command line in place of the user's, and could never start or stop the job.
func keepCommandOnPut(ctx context.Context, obj, oldObj runtime.Object) (runtime.Object, error) {
	job, old := obj.(*trainer.TrainJob), oldObj.(*trainer.TrainJob)
	info, ok := request.RequestInfoFrom(ctx)
	if !ok || info.Verb != "update" || !job.Queued() || job.Spec.Trainer == nil || old.Spec.Trainer == nil {
		return job, nil
	}
	if sent, stored := job.Spec.Trainer, old.Spec.Trainer; render.IsExpandedCommand(sent.Command, stored.Command) {
		sent.Command, sent.Args = slices.Clone(stored.Command), slices.Clone(stored.Args)
	}
	return job, nil
}
