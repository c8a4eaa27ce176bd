package progress

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const writeTimeout = 10 * time.Second

// report is one replacement of a job's trainerStatus.
type report struct {
	namespace, name string
	uid             types.UID
	status          *trainer.TrainerStatus
	// replaces is set on a report that was held back, to the one written before it.
	replaces *trainer.TrainerStatus
}

// overtaken reports whether, while r was held back, another replica stored a later report.
func (r *report) overtaken(stored *trainer.TrainerStatus) bool {
	return r.replaces != nil && stored != nil &&
		stored.LastUpdatedTime.Unix() != r.replaces.LastUpdatedTime.Unix() &&
		stored.LastUpdatedTime.After(r.status.LastUpdatedTime.Time)
}

type statusWriter struct{ jobs rest.Updater }

// write outlives the request that brought the report, so it has a context of its own.
func (w statusWriter) write(r *report) error {
	ctx, cancel := context.WithTimeout(request.WithNamespace(context.Background(), r.namespace), writeTimeout)
	defer cancel()
	replace := func(_ context.Context, _, stored runtime.Object) (runtime.Object, error) {
		job := stored.(*trainer.TrainJob).DeepCopy()
		if job.UID != r.uid {
			return nil, apierrors.NewNotFound(trainer.Resource("trainjobs"), r.name)
		}
		if !r.overtaken(job.Status.TrainerStatus) {
			job.Status.TrainerStatus = r.status
		}
		return job, nil
	}
	_, _, err := w.jobs.Update(ctx, r.name, rest.DefaultUpdatedObjectInfo(nil, replace),
		rest.ValidateAllObjectFunc, rest.ValidateAllObjectUpdateFunc, false, &metav1.UpdateOptions{})
	return err
}
