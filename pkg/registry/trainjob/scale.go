package trainjob

import (
	"context"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/registry/rest"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/table"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
)

var scaleColumns = []metav1.TableColumnDefinition{
	table.Name,
	{Name: "Desired", Type: "integer", Description: "Nodes that the job asks for."},
	{Name: "Available", Type: "integer", Description: "Nodes while the job is running, and otherwise zero."},
	table.Age,
}

// scaleREST presents the node count as replicas. A write becomes an ordinary
// update of spec.trainer.numNodes, and so follows the same rules.
type scaleREST struct {
	pinReader
	version string
}

var (
	_ rest.Patcher                  = &scaleREST{}
	_ rest.GroupVersionKindProvider = &scaleREST{}
	_ rest.TableConvertor           = &scaleREST{}
)

func (*scaleREST) New() runtime.Object { return &autoscalingv1.Scale{} }

func (*scaleREST) GroupVersionKind(schema.GroupVersion) schema.GroupVersionKind {
	return autoscalingv1.SchemeGroupVersion.WithKind("Scale")
}

func (r *scaleREST) Get(ctx context.Context, name string, options *metav1.GetOptions) (runtime.Object, error) {
	job, rt, err := r.read(ctx, name, options)
	if err != nil {
		return nil, err
	}
	return scaleOf(job, rt), nil
}

// Update never creates, not even for an apply.
func (r *scaleREST) Update(ctx context.Context, name string, objInfo rest.UpdatedObjectInfo, _ rest.ValidateObjectFunc, validateUpdate rest.ValidateObjectUpdateFunc, _ bool, options *metav1.UpdateOptions) (runtime.Object, bool, error) {
	update := &scaleUpdate{UpdatedObjectInfo: objInfo, rest: r}
	validateAsScale := func(ctx context.Context, job, old runtime.Object) error {
		return validateUpdate(ctx, scaleOf(job.(*trainer.TrainJob), update.pinned), scaleOf(old.(*trainer.TrainJob), update.pinned))
	}
	obj, _, err := r.jobs.Update(ctx, name, update, nil, validateAsScale, false, options)
	if err != nil {
		return nil, false, err
	}
	return scaleOf(obj.(*trainer.TrainJob), update.pinned), false, nil
}

func (*scaleREST) ConvertToTable(_ context.Context, obj, options runtime.Object) (*metav1.Table, error) {
	return table.Build(obj, options, scaleColumns, func(obj runtime.Object) ([]any, error) {
		scale := obj.(*autoscalingv1.Scale)
		return []any{table.Text(scale.Name), int64(scale.Spec.Replicas), int64(scale.Status.Replicas), table.AgeOf(scale)}, nil
	})
}

func scaleOf(job *trainer.TrainJob, rt *trainer.Runtime) *autoscalingv1.Scale {
	scale := &autoscalingv1.Scale{
		ObjectMeta: identityOf(job),
		Spec:       autoscalingv1.ScaleSpec{Replicas: render.SizeOf(job, &rt.Spec).Nodes},
		Status:     autoscalingv1.ScaleStatus{Selector: labels.Set{jobsetv1alpha2.JobSetNameKey: job.Name}.String()},
	}
	if trainer.PhaseOf(job) == trainer.PhaseRunning {
		scale.Status.Replicas = scale.Spec.Replicas
	}
	return scale
}

// scaleUpdate turns an update of a Scale into one of its job.
type scaleUpdate struct {
	rest.UpdatedObjectInfo
	rest   *scaleREST
	pinned *trainer.Runtime
}

func (u *scaleUpdate) UpdatedObject(ctx context.Context, old runtime.Object) (runtime.Object, error) {
	job := old.(*trainer.TrainJob).DeepCopy()
	rev, err := u.rest.revisions.Get(ctx, job)
	if err != nil {
		return nil, err
	}
	u.pinned = rev.Runtime

	owners := managedfields.NewScaleHandler(job.ManagedFields, schema.GroupVersion{Group: trainer.GroupName, Version: u.rest.version}, numNodesPaths())
	before := scaleOf(job, u.pinned)
	if before.ManagedFields, err = owners.ToSubresource(); err != nil {
		return nil, err
	}
	obj, err := u.UpdatedObjectInfo.UpdatedObject(ctx, before)
	if err != nil {
		return nil, err
	}
	scale := obj.(*autoscalingv1.Scale)
	job.ResourceVersion = scale.ResourceVersion

	inherited := job.Spec.Trainer == nil || job.Spec.Trainer.NumNodes == nil
	if inherited && !job.Spec.Suspended() && scale.Spec.Replicas == before.Spec.Replicas {
		// Spelling out the runtime's count would be refused as an edit of a running job.
		return job, nil
	}
	if job.Spec.Trainer == nil {
		job.Spec.Trainer = &trainer.Trainer{}
	}
	job.Spec.Trainer.NumNodes = &scale.Spec.Replicas
	job.ManagedFields, err = owners.ToParent(scale.ManagedFields)
	return job, err
}

func numNodesPaths() managedfields.ResourcePathMappings {
	paths := managedfields.ResourcePathMappings{}
	for _, gv := range install.Versions {
		paths[gv.String()] = fieldpath.MakePathOrDie("spec", "trainer", "numNodes")
	}
	return paths
}
