package trainjob

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/reapply"
)

var ttlPath = fieldpath.MakePathOrDie("spec", "ttlSecondsAfterFinished")

// keepTTLOnPut restores a time to live that a PUT left out. Clients built on
// Kubeflow Trainer's types, Kueue among them, drop the field without meaning
// to. A patch or an apply removes only what it means to, and is left alone.
func keepTTLOnPut(ctx context.Context, obj, oldObj runtime.Object) (runtime.Object, error) {
	job, old := obj.(*trainer.TrainJob), oldObj.(*trainer.TrainJob)
	info, ok := request.RequestInfoFrom(ctx)
	if !ok || info.Verb != "update" || job.Spec.TTLSecondsAfterFinished != nil || old.Spec.TTLSecondsAfterFinished == nil {
		return job, nil
	}
	job.Spec.TTLSecondsAfterFinished = old.Spec.TTLSecondsAfterFinished

	// The field manager has already taken the field from its owners, who could
	// then never remove it by leaving it out of an apply.
	for i, owner := range old.ManagedFields {
		owned, err := reapply.FieldsOf(owner)
		if err != nil {
			return nil, err
		}
		if !owned.Has(ttlPath) {
			continue
		}
		at := reapply.IndexOf(job.ManagedFields, owner)
		if at < 0 {
			owner.FieldsV1 = nil
			at = min(i, len(job.ManagedFields))
			job.ManagedFields = slices.Insert(job.ManagedFields, at, owner)
		}
		if err := addField(&job.ManagedFields[at], ttlPath); err != nil {
			return nil, err
		}
	}
	return job, nil
}

func addField(entry *metav1.ManagedFieldsEntry, path fieldpath.Path) error {
	fields, err := reapply.FieldsOf(*entry)
	if err != nil {
		return err
	}
	fields.Insert(path)
	raw, err := fields.ToJSON()
	entry.FieldsV1 = metav1.NewFieldsV1(string(raw))
	return err
}
