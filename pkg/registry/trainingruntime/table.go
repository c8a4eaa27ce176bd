package trainingruntime

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/registry/table"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
)

var columns = []metav1.TableColumnDefinition{
	table.Name,
	{Name: "Framework", Type: "string", Description: "The framework label, or else the ML policy."},
	{Name: "Nodes", Type: "integer", Description: "Nodes of a job that asks for no other number."},
	{Name: "Image", Type: "string", Description: "The image that trains, unless a job names another."},
	table.Age,
	{Name: "Policy", Type: "string", Priority: 1, Description: "The ML policy that sets up the nodes."},
	{Name: "GPUs", Type: "integer", Priority: 1, Description: "GPUs over all nodes."},
	{Name: "Gang", Type: "string", Priority: 1, Description: "The gang scheduler."},
}

// TableConvertor prints runtimes of either kind.
type TableConvertor struct{}

// ConvertToTable implements rest.TableConvertor.
func (TableConvertor) ConvertToTable(_ context.Context, obj, options runtime.Object) (*metav1.Table, error) {
	return table.Build(obj, options, columns, func(obj runtime.Object) ([]any, error) {
		rt := trainer.AsRuntime(obj)
		size := render.SizeOf(&trainer.TrainJob{}, &rt.Spec)
		policy := policyName(rt.Spec.MLPolicy)
		framework := rt.Labels[trainer.FrameworkLabel]
		if framework == "" {
			framework = policy
		}
		return []any{
			table.Text(rt.Name), table.Text(framework), int64(size.Nodes), table.Text(trainerImage(&rt.Spec)), table.AgeOf(rt),
			policy, int64(size.Nodes) * size.GPUsPerNode, gangName(rt.Spec.PodGroupPolicy),
		}, nil
	})
}

func policyName(policy *trainer.MLPolicy) string {
	switch {
	case policy == nil:
	case policy.Torch != nil:
		return "torch"
	case policy.MPI != nil:
		return "mpi"
	case policy.JAX != nil:
		return "jax"
	case policy.XGBoost != nil:
		return "xgboost"
	case policy.Flux != nil:
		return "flux"
	}
	return table.None
}

func gangName(policy *trainer.PodGroupPolicy) string {
	switch {
	case policy == nil:
	case policy.Coscheduling != nil:
		return "coscheduling"
	case policy.Volcano != nil:
		return "volcano"
	}
	return table.None
}

// trainerImage prefers the trainer step, which an MPI runtime may lack.
func trainerImage(spec *trainer.TrainingRuntimeSpec) string {
	var image string
	for _, job := range spec.Template.Spec.ReplicatedJobs {
		for _, container := range job.Template.Spec.Template.Spec.Containers {
			if container.Name == trainer.NodeContainer && (image == "" || job.Template.Labels[trainer.StepLabel] == trainer.TrainerStep) {
				image = container.Image
			}
		}
	}
	return image
}
