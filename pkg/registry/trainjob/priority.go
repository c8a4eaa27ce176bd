package trainjob

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

// checkPriorityClasses refuses a Volcano job that names a PriorityClass which
// the host lacks. It is the one rule that rendering cannot decide alone. A job
// cannot patch the class, so the runtime tells all and creation is the only time.
func (s *strategy) checkPriorityClasses(ctx context.Context, job *trainer.TrainJob, rt *trainer.Runtime) field.ErrorList {
	if rt.Spec.PodGroupPolicy == nil || rt.Spec.PodGroupPolicy.Volcano == nil {
		return nil
	}
	var errs field.ErrorList
	path := field.NewPath("spec", "runtimeRef")
	checked := sets.New("")
	for _, step := range rt.Spec.Template.Spec.ReplicatedJobs {
		class := step.Template.Spec.Template.Spec.PriorityClassName
		if checked.Has(class) {
			continue
		}
		checked.Insert(class)
		_, err := s.PriorityClasses.Get(ctx, class, metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err):
			errs = append(errs, field.Invalid(path, job.Spec.RuntimeRef.Name, fmt.Sprintf(
				"the runtime's job %q has priorityClassName %q, and Volcano needs that PriorityClass to exist", step.Name, class)))
		case err != nil:
			errs = append(errs, field.InternalError(path, fmt.Errorf("looking up PriorityClass %q: %w", class, err)))
		}
	}
	return errs
}
