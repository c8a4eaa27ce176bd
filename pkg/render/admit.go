package render

import (
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/validation"
)

// AdmitJob is the whole verdict on a write to a job. old is nil on create, and
// rt is nil if the runtime does not exist. The plan is nil if there are errors,
// and for an update that leaves the pods as they are.
//
// An update is refused only for faults that the stored job does not have, so
// that stricter rules never lock it.
func AdmitJob(job, old *trainer.TrainJob, rt *trainer.Runtime, s Settings) (plan *Plan, warnings []string, errs field.ErrorList) {
	if old == nil {
		plan, warnings, errs = admitSpec(job, rt, s, true)
		if plan != nil && job.Queued() {
			queueWarnings, queueErrs := AdmitQueued(job, nil, rt, rt, s)
			warnings, errs = append(warnings, queueWarnings...), append(errs, validation.Without(queueErrs, errs)...)
		}
		errs = append(errs, validation.ValidateMetadata(&job.ObjectMeta)...)
		warnings = append(warnings, deprecation(rt)...)
	} else {
		plan, warnings, errs = admitChange(job, old, rt, s)
		errs = append(errs, validation.ValidateTrainJobUpdate(job, old, s.Paths)...)
	}
	if len(errs) > 0 {
		return nil, warnings, errs
	}
	return plan, warnings, nil
}

func admitChange(job, old *trainer.TrainJob, rt *trainer.Runtime, s Settings) (*Plan, []string, field.ErrorList) {
	if validation.SameTemplate(job, old) {
		sized := !maps.Equal(job.Annotations, old.Annotations)
		errs := admitUnrendered(job, s, sized)
		if len(errs) > 0 {
			errs = validation.Without(errs, admitUnrendered(old, s, sized))
		}
		return nil, nil, errs
	}
	plan, warnings, errs := admitSpec(job, rt, s, false)
	if len(errs) > 0 {
		_, _, known := admitSpec(old, rt, s, false)
		errs = validation.Without(errs, known)
	}
	return plan, warnings, errs
}

func admitUnrendered(job *trainer.TrainJob, s Settings, sized bool) field.ErrorList {
	_, errs := validation.ValidateTrainJob(job, s.Paths)
	if sized {
		errs = append(errs, validation.ValidateTrainJobSize(job, false)...)
	}
	return errs
}

// admitSpec goes on to render a job that is already at fault, so that the user
// learns of every error at once. Only a job past a limit is turned away early.
func admitSpec(job *trainer.TrainJob, rt *trainer.Runtime, s Settings, isNew bool) (*Plan, []string, field.ErrorList) {
	warnings, errs := validation.ValidateTrainJob(job, s.Paths)
	if !validation.ExceedsLimit(errs) {
		errs = append(errs, validation.ValidateTrainJobSize(job, isNew)...)
	}
	if rt == nil {
		return nil, warnings, append(errs, missingRuntime(job)...)
	}
	if validation.ExceedsLimit(errs) {
		return nil, warnings, errs
	}
	errs = append(errs, validation.ValidatePatchTargets(job, &rt.Spec, s.Paths)...)

	// A plugin's refusal leaves a JobSet that is still worth checking.
	d := build(job, &rt.Spec, s)
	errs = append(errs, d.errs...)
	rendered := validation.ValidateRendered(job, &rt.Spec, d.plan.JobSet, s.Paths, isNew)
	return d.plan, append(warnings, d.plan.Warnings...), append(errs, validation.Without(rendered, errs)...)
}

// missingRuntime says nothing of a reference that is refused as it is written.
func missingRuntime(job *trainer.TrainJob) field.ErrorList {
	ref, where := job.Spec.RuntimeRef, "; for a runtime in the job's namespace, set spec.runtimeRef.kind to "+trainer.TrainingRuntimeKind
	switch {
	case !validation.IsWellFormed(ref):
		return nil
	case ref.Kind == trainer.TrainingRuntimeKind:
		where = " in the job's namespace"
	}
	return field.ErrorList{field.Invalid(runtimeRefField.Child("name"), ref.Name, fmt.Sprintf("%s not found%s", ref.Kind, where))}
}

// AdmitRuntime is the whole verdict on a write to a runtime of either kind. old
// is nil on create. Any field may change, because jobs keep their pinned copy.
func AdmitRuntime(rt, old *trainer.Runtime) (warnings []string, errs field.ErrorList) {
	warnings, errs = validation.ValidateRuntime(rt)
	if len(errs) == 0 {
		warnings = append(warnings, pluginObjections(rt)...)
	}
	if old == nil {
		return append(warnings, deprecation(rt)...), append(errs, validation.ValidateMetadata(&rt.ObjectMeta)...)
	}
	if len(errs) > 0 {
		_, known := validation.ValidateRuntime(old)
		errs = validation.Without(errs, known)
	}
	return warnings, errs
}

// pluginObjections tells a runtime's author what its users would otherwise be the first to see.
func pluginObjections(rt *trainer.Runtime) (warnings []string) {
	for _, err := range build(&trainer.TrainJob{}, &rt.Spec, Settings{}).errs {
		if err.Field == runtimeRefField.String() {
			warnings = append(warnings, "jobs on this runtime are refused: "+err.Detail)
		}
	}
	return warnings
}

func deprecation(rt *trainer.Runtime) []string {
	if rt == nil || rt.Labels[trainer.SupportLabel] != "deprecated" {
		return nil
	}
	return []string{fmt.Sprintf("the runtime %q is deprecated and may be removed; use another", rt.Name)}
}
