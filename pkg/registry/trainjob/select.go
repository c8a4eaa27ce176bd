package trainjob

import (
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// selectable returns what label and field selectors can see of a job.
func selectable(obj runtime.Object) (labels.Set, fields.Set, error) {
	job, ok := obj.(*trainer.TrainJob)
	if !ok {
		return nil, nil, fmt.Errorf("%T is not a TrainJob", obj)
	}
	return job.Labels, fields.Set{
		"metadata.name":        job.Name,
		"metadata.namespace":   job.Namespace,
		"spec.runtimeRef.name": job.Spec.RuntimeRef.Name,
		"spec.runtimeRef.kind": job.Spec.RuntimeRef.Kind,
		"spec.suspend":         strconv.FormatBool(job.Spec.Suspended()),
		"status.phase":         string(trainer.PhaseOf(job)),
	}, nil
}
