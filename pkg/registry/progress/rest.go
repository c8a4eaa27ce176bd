// Package progress serves a TrainJob's progress subresource, through which the
// job's own pods report how far training has come. It checks that the caller is
// such a pod, and bounds how often one job's reports reach etcd.
package progress

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/client-go/metadata"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/validation"
)

// maxBodyBytes is Kubeflow Trainer's limit.
const maxBodyBytes = 64 << 10

var resource = trainer.Resource("trainjobs/progress")

// StatusStore is the storage behind a TrainJob's status subresource.
type StatusStore interface {
	rest.Getter
	rest.Updater
}

// REST is the progress subresource. It is a Connecter, because a create
// answers 201 and clients take only 200 for success.
type REST struct {
	jobs     StatusStore
	owners   *podOwners
	throttle *throttle
}

var _ rest.Connecter = (*REST)(nil)

// NewREST looks pods and their owners up in host, and writes reports to jobs.
func NewREST(jobs StatusStore, host metadata.Interface) *REST {
	return &REST{jobs: jobs, owners: newPodOwners(host), throttle: newThrottle(statusWriter{jobs}.write)}
}

// New implements rest.Storage.
func (*REST) New() runtime.Object { return &trainer.TrainJobProgress{} }

// Destroy implements rest.Storage. The store belongs to the caller.
func (*REST) Destroy() {}

// Flush writes the reports that are being held back. Call it once requests have
// drained and before the store closes.
func (r *REST) Flush() { r.throttle.flush() }

// ConnectMethods implements rest.Connecter.
func (*REST) ConnectMethods() []string { return []string{http.MethodPost} }

// NewConnectOptions implements rest.Connecter.
func (*REST) NewConnectOptions() (runtime.Object, bool, string) { return nil, false, "" }

// Connect admits a pod of the named job, and returns the handler for its report.
func (r *REST) Connect(ctx context.Context, name string, _ runtime.Object, responder rest.Responder) (http.Handler, error) {
	pod, err := callingPod(ctx)
	if err != nil {
		return nil, apierrors.NewForbidden(resource, name, err)
	}
	// The watch cache will do: a job is much older than its pods.
	found, err := r.jobs.Get(ctx, name, &metav1.GetOptions{ResourceVersion: "0"})
	if err != nil {
		return nil, err
	}
	job := found.(*trainer.TrainJob)
	owner, err := r.owners.jobOf(ctx, pod)
	if err != nil {
		return nil, apierrors.NewInternalError(fmt.Errorf("finding the job of pod %s: %w", pod.name, err))
	}
	if owner != job.UID {
		return nil, apierrors.NewForbidden(resource, name, fmt.Errorf("pod %s does not belong to this job", pod.name))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		report, err := decode(http.MaxBytesReader(w, req.Body, maxBodyBytes), name)
		if err == nil && report.TrainerStatus != nil {
			err = r.throttle.submit(job, report.TrainerStatus)
		}
		if err != nil {
			responder.Error(err)
			return
		}
		responder.Object(http.StatusOK, report)
	}), nil
}

// decode reads Trainer's body, which names no kind and is the same in every version.
func decode(body io.Reader, name string) (*trainer.TrainJobProgress, error) {
	data, err := io.ReadAll(body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("a progress report may have at most %d bytes", maxBodyBytes))
	} else if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	kind, path := trainer.Kind("TrainJobProgress"), field.NewPath("trainerStatus")
	var sent v1alpha1.TrainJobProgress
	if err := utiljson.Unmarshal(data, &sent); err != nil {
		return nil, apierrors.NewInvalid(kind, name, field.ErrorList{
			field.Invalid(path, field.OmitValueType{}, `the body must be one JSON object, {"trainerStatus": {...}}: `+err.Error()),
		})
	}
	report := &trainer.TrainJobProgress{}
	if err := v1alpha1.Convert_v1alpha1_TrainJobProgress_To_trainer_TrainJobProgress(&sent, report, nil); err != nil {
		return nil, err
	}
	if errs := validation.ValidateTrainerStatus(report.TrainerStatus, path); len(errs) > 0 {
		return nil, apierrors.NewInvalid(kind, name, errs)
	}
	return report, nil
}
