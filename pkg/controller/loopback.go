package controller

import (
	"context"
	"encoding/json"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/generated/clientset/versioned"
)

const (
	fieldManager = "trainjob-controller"
	// acceptMetadata keeps a job's spec, which may hold a large script, out of answers.
	acceptMetadata = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
)

// A jobStore is the stored jobs, past any cache. Each method fails with
// errStale if the job is gone, and each write also if it has changed.
type jobStore interface {
	metadata(ctx context.Context, job *trainer.TrainJob) (*metav1.ObjectMeta, error)
	// patchStatus returns the job's new resourceVersion.
	patchStatus(ctx context.Context, job *trainer.TrainJob, want report) (string, error)
	delete(ctx context.Context, job *trainer.TrainJob) error
}

type loopback struct {
	client versioned.Interface
}

// A statusPatch is a merge patch, and so leaves trainerStatus alone. Its lists
// are never omitted: null is what removes them.
type statusPatch struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Status   struct {
		ObservedGeneration int64                `json:"observedGeneration"`
		Conditions         []metav1.Condition   `json:"conditions"`
		JobsStatus         []v1alpha1.JobStatus `json:"jobsStatus"`
	} `json:"status"`
}

func (l loopback) patchStatus(ctx context.Context, job *trainer.TrainJob, want report) (string, error) {
	patch := statusPatch{Metadata: metav1.ObjectMeta{ResourceVersion: job.ResourceVersion}}
	patch.Status.ObservedGeneration = want.observedGeneration
	patch.Status.Conditions = append(patch.Status.Conditions, want.conditions...)
	for _, counts := range want.jobsStatus {
		patch.Status.JobsStatus = append(patch.Status.JobsStatus, v1alpha1.JobStatus(counts))
	}
	body, err := json.Marshal(&patch)
	if err != nil {
		return "", err
	}
	request := l.client.TrainerV1alpha1().RESTClient().Patch(types.MergePatchType).SubResource("status").Param("fieldManager", fieldManager)
	patched, err := requestMetadata(ctx, job, request.Body(body))
	if err != nil {
		return "", err
	}
	return patched.ResourceVersion, nil
}

func (l loopback) metadata(ctx context.Context, job *trainer.TrainJob) (*metav1.ObjectMeta, error) {
	return requestMetadata(ctx, job, l.client.TrainerV1alpha1().RESTClient().Get())
}

func (l loopback) delete(ctx context.Context, job *trainer.TrainJob) error {
	return staleIfOvertaken(l.client.TrainerV1alpha1().TrainJobs(job.Namespace).Delete(ctx, job.Name, metav1.DeleteOptions{
		Preconditions:     &metav1.Preconditions{UID: &job.UID, ResourceVersion: &job.ResourceVersion},
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	}))
}

func requestMetadata(ctx context.Context, job *trainer.TrainJob, request *rest.Request) (*metav1.ObjectMeta, error) {
	result := request.Namespace(job.Namespace).Resource("trainjobs").Name(job.Name).SetHeader("Accept", acceptMetadata).Do(ctx)
	if err := result.Error(); err != nil {
		return nil, staleIfOvertaken(err)
	}
	body, _ := result.Raw()
	var answer metav1.PartialObjectMetadata
	if err := json.Unmarshal(body, &answer); err != nil {
		return nil, err
	}
	return &answer.ObjectMeta, nil
}

func staleIfOvertaken(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return errStale
	}
	return err
}
