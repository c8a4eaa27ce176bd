package trainjob

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	genericregistry "k8s.io/apiserver/pkg/registry/generic/registry"
	"k8s.io/apiserver/pkg/registry/rest"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/validation"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/reapply"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/verdict"
)

// statusStrategy holds the write rules of the status subresource.
type statusStrategy struct {
	commonStrategy
}

func (statusStrategy) GetResetFields() map[fieldpath.APIVersion]*fieldpath.Set {
	return inEveryVersion(
		fieldpath.MakePathOrDie("metadata"),
		fieldpath.MakePathOrDie("spec"),
		fieldpath.MakePathOrDie("status", "phase"),
		fieldpath.MakePathOrDie("status", "startTime"),
		fieldpath.MakePathOrDie("status", "completionTime"),
	)
}

func (statusStrategy) PrepareForUpdate(_ context.Context, obj, oldObj runtime.Object) {
	job, old := obj.(*trainer.TrainJob), oldObj.(*trainer.TrainJob)
	metav1.ResetObjectMetaForStatus(job, old)
	reapply.KeepManagerOrder(&job.ObjectMeta, &old.ObjectMeta)
	job.GenerateName = old.GenerateName
	job.Spec = old.Spec
	trainer.DeriveStatus(job, old, time.Now())
}

func (s statusStrategy) ValidateUpdate(ctx context.Context, obj, old runtime.Object) field.ErrorList {
	return s.report.OnUpdate(ctx, nil, validation.ValidateTrainJobStatusUpdate(obj.(*trainer.TrainJob), old.(*trainer.TrainJob)))
}

// Status returns the status subresource, which serves any API version.
func (s *Storage) Status() *StatusREST {
	rules := statusStrategy{commonStrategy{install.Scheme, verdict.For(resource + "/status")}}
	store := *s.store
	store.UpdateStrategy, store.ResetFieldsStrategy = rules, rules
	return &StatusREST{&store}
}

// StatusREST is the status subresource.
type StatusREST struct {
	store *genericregistry.Store
}

var (
	_ rest.ResetFieldsStrategy = &StatusREST{}
	_ rest.TableConvertor      = &StatusREST{}
)

func (r *StatusREST) New() runtime.Object { return r.store.New() }

// Destroy leaves the shared storage to the main resource.
func (*StatusREST) Destroy() {}

func (r *StatusREST) Get(ctx context.Context, name string, options *metav1.GetOptions) (runtime.Object, error) {
	return r.store.Get(ctx, name, options)
}

// Update never creates, not even for an apply.
func (r *StatusREST) Update(ctx context.Context, name string, objInfo rest.UpdatedObjectInfo, validateCreate rest.ValidateObjectFunc, validateUpdate rest.ValidateObjectUpdateFunc, _ bool, options *metav1.UpdateOptions) (runtime.Object, bool, error) {
	return r.store.Update(ctx, name, objInfo, validateCreate, validateUpdate, false, options)
}

func (r *StatusREST) GetResetFields() map[fieldpath.APIVersion]*fieldpath.Set {
	return r.store.GetResetFields()
}

func (r *StatusREST) ConvertToTable(ctx context.Context, obj, options runtime.Object) (*metav1.Table, error) {
	return r.store.ConvertToTable(ctx, obj, options)
}
