package trainjob

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/trainingruntime"
)

// runtimeREST shows a job's pinned runtime. Discovery can name only one kind,
// but the answer has the kind that the job refers to, so that it can be applied
// to bring a deleted runtime back.
type runtimeREST struct {
	pinReader
	trainingruntime.TableConvertor
}

var _ rest.Getter = &runtimeREST{}

func (*runtimeREST) New() runtime.Object { return &trainer.TrainingRuntime{} }

func (r *runtimeREST) Get(ctx context.Context, name string, options *metav1.GetOptions) (runtime.Object, error) {
	_, rt, err := r.read(ctx, name, options)
	if err != nil {
		return nil, err
	}
	return trainer.WithOwnKind(rt), nil
}
