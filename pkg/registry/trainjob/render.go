package trainjob

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/table"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
)

var renderColumns = []metav1.TableColumnDefinition{
	table.Name,
	{Name: "Objects", Type: "string", Description: "The objects that the job becomes, as kind/name."},
	{Name: "Warnings", Type: "integer", Description: "How many warnings rendering gave."},
	table.Age,
}

// renderREST shows what a job becomes. A plan's objects hold no key material.
type renderREST struct {
	pinReader
	settings render.Settings
}

var (
	_ rest.Getter         = &renderREST{}
	_ rest.TableConvertor = &renderREST{}
)

func (*renderREST) New() runtime.Object { return &trainer.TrainJobRender{} }

func (r *renderREST) Get(ctx context.Context, name string, options *metav1.GetOptions) (runtime.Object, error) {
	job, rt, err := r.read(ctx, name, options)
	if err != nil {
		return nil, err
	}
	plan, errs := render.Render(job, &rt.Spec, r.settings)
	if len(errs) > 0 {
		return nil, apierrors.NewInvalid(trainer.Kind(trainer.TrainJobKind), name, errs)
	}
	result := &trainer.TrainJobRender{ObjectMeta: identityOf(job), Warnings: plan.Warnings}
	for _, obj := range plan.Objects() {
		raw, err := json.Marshal(obj)
		if err != nil {
			return nil, fmt.Errorf("encoding a rendered object: %w", err)
		}
		result.Objects = append(result.Objects, runtime.RawExtension{Raw: raw})
	}
	return result, nil
}

func (*renderREST) ConvertToTable(_ context.Context, obj, options runtime.Object) (*metav1.Table, error) {
	return table.Build(obj, options, renderColumns, func(obj runtime.Object) ([]any, error) {
		result := obj.(*trainer.TrainJobRender)
		names := make([]string, len(result.Objects))
		for i, rendered := range result.Objects {
			var head metav1.PartialObjectMetadata
			if err := json.Unmarshal(rendered.Raw, &head); err != nil {
				return nil, err
			}
			names[i] = head.Kind + "/" + head.Name
		}
		return []any{table.Text(result.Name), table.Text(strings.Join(names, ",")), int64(len(result.Warnings)), table.AgeOf(result)}, nil
	})
}
