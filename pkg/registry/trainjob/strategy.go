package trainjob

import (
	"context"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/storage/names"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/validation"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/reapply"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/verdict"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
)

// serverAnnotations are set here alone, whatever a client sends.
var serverAnnotations = []string{trainer.RuntimeRevisionAnnotation, trainer.TemplateGenerationAnnotation}

// commonStrategy is what the main resource and its status have in common.
type commonStrategy struct {
	runtime.ObjectTyper
	report verdict.Reporter
}

func (commonStrategy) NamespaceScoped() bool                         { return true }
func (commonStrategy) AllowCreateOnUpdate(context.Context) bool      { return false }
func (commonStrategy) AllowUnconditionalUpdate(context.Context) bool { return true }
func (commonStrategy) Canonicalize(runtime.Object)                   {}

func (commonStrategy) WarningsOnCreate(context.Context, runtime.Object) []string { return nil }

func (commonStrategy) WarningsOnUpdate(context.Context, runtime.Object, runtime.Object) []string {
	return nil
}

// strategy holds the write rules of the main resource.
type strategy struct {
	commonStrategy
	names.NameGenerator
	Options
}

func newStrategy(opts Options) *strategy {
	return &strategy{commonStrategy{install.Scheme, verdict.For(resource)}, names.SimpleNameGenerator, opts}
}

func (*strategy) GetResetFields() map[fieldpath.APIVersion]*fieldpath.Set {
	paths := []fieldpath.Path{fieldpath.MakePathOrDie("status")}
	for _, key := range serverAnnotations {
		paths = append(paths, fieldpath.MakePathOrDie("metadata", "annotations", key))
	}
	return inEveryVersion(paths...)
}

func inEveryVersion(paths ...fieldpath.Path) map[fieldpath.APIVersion]*fieldpath.Set {
	sets := map[fieldpath.APIVersion]*fieldpath.Set{}
	for _, gv := range install.Versions {
		sets[fieldpath.APIVersion(gv.String())] = fieldpath.NewSet(paths...)
	}
	return sets
}

func (*strategy) PrepareForCreate(ctx context.Context, obj runtime.Object) {
	job, now := obj.(*trainer.TrainJob), time.Now()
	job.Generation = 1
	copyServerAnnotations(job, nil)
	if rev := pinOf(ctx).revision; rev != nil {
		metav1.SetMetaDataAnnotation(&job.ObjectMeta, trainer.RuntimeRevisionAnnotation, rev.Hash)
	}
	stampPatches(job.Spec.Patches, nil, now)
	job.Status = trainer.TrainJobStatus{}
	trainer.DeriveStatus(job, nil, now)
}

func (s *strategy) Validate(ctx context.Context, obj runtime.Object) field.ErrorList {
	job, rt := obj.(*trainer.TrainJob), runtimeOf(pinOf(ctx).revision)
	_, warnings, errs := render.AdmitJob(job, nil, rt, s.Render)
	if rt != nil {
		errs = append(errs, s.checkPriorityClasses(ctx, job, rt)...)
	}
	return s.report.OnCreate(ctx, warnings, errs)
}

func (*strategy) PrepareForUpdate(_ context.Context, obj, oldObj runtime.Object) {
	job, old, now := obj.(*trainer.TrainJob), oldObj.(*trainer.TrainJob), time.Now()
	reapply.KeepManagerOrder(&job.ObjectMeta, &old.ObjectMeta)
	copyServerAnnotations(job, old.Annotations)
	stampPatches(job.Spec.Patches, old.Spec.Patches, now)
	if !equality.Semantic.DeepEqual(job.Spec, old.Spec) {
		job.Generation++
		if !validation.SameTemplate(job, old) {
			metav1.SetMetaDataAnnotation(&job.ObjectMeta, trainer.TemplateGenerationAnnotation, strconv.FormatInt(job.Generation, 10))
		}
	}
	job.Status = old.Status
	trainer.DeriveStatus(job, old, now)
}

func (s *strategy) ValidateUpdate(ctx context.Context, obj, oldObj runtime.Object) field.ErrorList {
	job, old := obj.(*trainer.TrainJob), oldObj.(*trainer.TrainJob)
	_, warnings, errs := render.AdmitJob(job, old, runtimeOf(pinOf(ctx).revision), s.Render)
	if len(errs) == 0 && render.NeedsLiveRuntime(job, old) {
		var queueWarnings []string
		queueWarnings, errs = s.checkQueue(ctx, job, old)
		warnings = append(warnings, queueWarnings...)
	}
	return s.report.OnUpdate(ctx, warnings, errs)
}

func copyServerAnnotations(job *trainer.TrainJob, from map[string]string) {
	for _, key := range serverAnnotations {
		if value, ok := from[key]; ok {
			metav1.SetMetaDataAnnotation(&job.ObjectMeta, key, value)
		} else {
			delete(job.Annotations, key)
		}
	}
}

// stampPatches makes each patch's time say when its content last changed. An
// unchanged patch regains its stored time, so applying a manifest again is no
// write at all.
func stampPatches(patches, stored []trainer.Patch, now time.Time) {
	for i := range patches {
		patch := &patches[i]
		at := slices.IndexFunc(stored, func(p trainer.Patch) bool { return p.Manager == patch.Manager })
		switch {
		case at >= 0 && patch.SameContent(&stored[at]):
			patch.Time = stored[at].Time
		case at >= 0 || patch.Time.IsZero():
			patch.Time = &metav1.Time{Time: now.Truncate(time.Second)}
		}
	}
}
