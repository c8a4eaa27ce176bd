package apiserver

import (
	"context"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/klog/v2"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const jobSetMissing = "JobSet is not installed: the cluster does not serve jobset.x-k8s.io/v1alpha2, so no TrainJob can run. " +
	"Install JobSet v0.12 or later; see docs/install.md"

// jobSetGate refuses new jobs until it has seen JobSet in the host. Exiting
// instead would stop namespace deletion in the whole cluster.
type jobSetGate struct {
	*admission.Handler
	host *host
	open atomic.Bool
}

var _ admission.ValidationInterface = &jobSetGate{}

func newJobSetGate(ctx context.Context, h *host) *jobSetGate {
	g := &jobSetGate{Handler: admission.NewHandler(admission.Create), host: h}
	if err := g.check(ctx); err != nil {
		klog.ErrorS(err, "New TrainJobs will be refused")
	}
	return g
}

func (g *jobSetGate) Validate(ctx context.Context, request admission.Attributes, _ admission.ObjectInterfaces) error {
	if g.open.Load() || request.GetResource().GroupResource() != trainer.Resource("trainjobs") || request.GetSubresource() != "" {
		return nil
	}
	return g.check(ctx)
}

func (g *jobSetGate) check(ctx context.Context) error {
	installed, err := g.host.serves(ctx, jobsetv1alpha2.GroupVersion.WithResource("jobsets"))
	switch {
	case err != nil:
		return apierrors.NewInternalError(err)
	case !installed:
		return apierrors.NewServiceUnavailable(jobSetMissing)
	}
	g.open.Store(true)
	return nil
}
