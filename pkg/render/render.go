// Package render turns a job and its runtime into the objects that run it.
// Admission, the controller, the render subresource and the kubectl plugin all
// call the same function, which is why an accepted job can run. It first
// resolves patches, overrides and counts, and then passes one typed JobSet
// through the plugins in chain. It does no I/O, and never changes its inputs.
package render

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/validation"
)

// DefaultProgressURL is the host API server as any pod sees it.
const DefaultProgressURL = "https://kubernetes.default.svc"

// Settings are the facts that neither a job nor its runtime holds.
type Settings struct {
	// ProgressURL is where pods reach the host API server. Empty turns progress reports off.
	ProgressURL string
	// Paths spells errors in the API version that the user wrote.
	Paths validation.PatchPaths
}

// A plugin edits the draft, or leaves it alone if the runtime does not ask for it.
type plugin func(*draft)

// chain runs in this order. The job's own variables follow the injected ones
// so that they win, and a gang is sized when its pods are final.
var chain = []plugin{
	torch,
	jax,
	xgboost,
	mpi,
	flux,
	progress,
	trainerEnv,
	coscheduling,
	volcano,
}

// Render returns what the job becomes. It fails only where it cannot build
// that; whether Kubernetes accepts the result is for AdmitJob to say. The plan
// shares no memory with the arguments.
func Render(job *trainer.TrainJob, rt *trainer.TrainingRuntimeSpec, s Settings) (*Plan, field.ErrorList) {
	d := build(job, rt, s)
	if len(d.errs) > 0 {
		return nil, d.errs
	}
	return d.plan, nil
}

func build(job *trainer.TrainJob, rt *trainer.TrainingRuntimeSpec, s Settings) *draft {
	d := resolve(job, rt, s)
	if len(d.errs) == 0 {
		for _, edit := range chain {
			edit(d)
		}
	}
	return d
}
