package trainingruntime

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/storage/names"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/reapply"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/verdict"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
)

// strategy holds the write rules, which are the same for both kinds.
type strategy struct {
	runtime.ObjectTyper
	names.NameGenerator
	namespaced bool
	report     verdict.Reporter
}

func (s strategy) NamespaceScoped() bool                       { return s.namespaced }
func (strategy) AllowCreateOnUpdate(context.Context) bool      { return false }
func (strategy) AllowUnconditionalUpdate(context.Context) bool { return true }
func (strategy) Canonicalize(runtime.Object)                   {}

func (strategy) PrepareForCreate(_ context.Context, obj runtime.Object) {
	trainer.AsRuntime(obj).Generation = 1
}

func (s strategy) Validate(ctx context.Context, obj runtime.Object) field.ErrorList {
	rt := trainer.AsRuntime(obj)
	warnings, errs := render.AdmitRuntime(rt, nil)
	return s.report.OnCreate(ctx, warnings, errs)
}

func (strategy) PrepareForUpdate(_ context.Context, obj, old runtime.Object) {
	rt, stored := trainer.AsRuntime(obj), trainer.AsRuntime(old)
	reapply.KeepManagerOrder(&rt.ObjectMeta, &stored.ObjectMeta)
	if !equality.Semantic.DeepEqual(rt.Spec, stored.Spec) {
		rt.Generation++
	}
}

func (s strategy) ValidateUpdate(ctx context.Context, obj, old runtime.Object) field.ErrorList {
	warnings, errs := render.AdmitRuntime(trainer.AsRuntime(obj), trainer.AsRuntime(old))
	return s.report.OnUpdate(ctx, warnings, errs)
}

func (strategy) WarningsOnCreate(context.Context, runtime.Object) []string { return nil }

func (strategy) WarningsOnUpdate(context.Context, runtime.Object, runtime.Object) []string {
	return nil
}
