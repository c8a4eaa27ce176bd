package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
)

// suspendOptions serve both suspend and resume.
type suspendOptions struct {
	*plugin
	change  *change
	suspend bool
}

func (p *plugin) suspendCommand() *cobra.Command {
	return p.addSuspension(true, &cobra.Command{
		Use:   "suspend NAME...",
		Short: "Stop a job's pods and keep the job",
		Long: `Stop a job's pods and keep the job.

Kueue would at once restart a job that it has admitted, so a queued job is
suspended by deactivating its Workload. That also frees its quota.`,
		Example: "  kubectl trainjob suspend llama",
	})
}

func (p *plugin) resumeCommand() *cobra.Command {
	return p.addSuspension(false, &cobra.Command{
		Use:   "resume NAME...",
		Short: "Start a suspended job",
		Long: `Start a suspended job.

A job that Kueue manages goes back into its queue, and starts when admitted.`,
		Example: "  kubectl trainjob resume llama",
	})
}

func (p *plugin) addSuspension(suspend bool, cmd *cobra.Command) *cobra.Command {
	o := &suspendOptions{plugin: p, change: addChangeFlags(cmd), suspend: suspend}
	cmd.Args = needName
	cmd.ValidArgsFunction = offering(p.otherJobs)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args) }
	return cmd
}

func (o *suspendOptions) run(ctx context.Context, names []string) error {
	if err := o.change.prepare(); err != nil {
		return err
	}
	c, err := o.connect()
	if err != nil {
		return err
	}
	var result error
	for _, name := range names {
		if err := o.apply(ctx, c, name); err != nil {
			o.notify("%s", describeError(err))
			result = errReported
		}
	}
	return result
}

func (o *suspendOptions) apply(ctx context.Context, c *cluster, name string) error {
	served, err := c.job(ctx, name)
	if err != nil {
		return err
	}
	job, err := internalJob(served)
	if err != nil {
		return err
	}
	if finished(job) {
		return fmt.Errorf("trainjob %q has finished (%s). To run it again: kubectl trainjob rerun %s", job.Name, trainer.PhaseOf(job), job.Name)
	}
	queued, err := queuedWorkload(ctx, c, job)
	if err != nil {
		return err
	}
	if queued != nil {
		return o.applyToWorkload(ctx, c, served, queued)
	}

	outcome := o.pick("suspended", "resumed")
	switch {
	case job.Spec.Suspended() == o.suspend:
		outcome = o.pick("already suspended", "is not suspended")
	case o.change.dryRun == dryRunClient:
		served.Spec.Suspend = &o.suspend
	default:
		served, err = c.jobs().Patch(ctx, job.Name, types.MergePatchType, specPatch(job, "suspend", o.suspend), metav1.PatchOptions{DryRun: o.change.serverDryRun()})
		if err != nil {
			return err
		}
	}
	return o.change.report(served, outcome, o.out)
}

func (o *suspendOptions) applyToWorkload(ctx context.Context, c *cluster, job *v1alpha1.TrainJob, queued *workload) error {
	outcome := o.pick("suspended and taken out of queue ", "returned to queue ")
	if queued.active() != o.suspend {
		outcome = o.pick("already suspended and out of queue ", "is already in queue ")
	} else if o.change.dryRun != dryRunClient {
		_, err := c.workloads().Patch(ctx, queued.Name, types.MergePatchType, specPatch(queued, "active", !o.suspend), metav1.PatchOptions{DryRun: o.change.serverDryRun()})
		if err != nil {
			return throughKueue(job, err)
		}
	}
	return o.change.report(job, outcome+queueOf(job), o.out)
}

func (o *suspendOptions) pick(ifSuspending, ifResuming string) string {
	if o.suspend {
		return ifSuspending
	}
	return ifResuming
}

// specPatch names the UID, so that it cannot land on a later object of the same name.
func specPatch(target metav1.Object, field string, value bool) []byte {
	return fmt.Appendf(nil, `{"metadata":{"uid":%q},"spec":{%q:%t}}`, target.GetUID(), field, value)
}

// queuedWorkload returns the Workload through which Kueue decides whether the
// job runs, or nil if Kueue has no say.
func queuedWorkload(ctx context.Context, c *cluster, job *trainer.TrainJob) (*workload, error) {
	if queueOf(job) == "" || !slices.ContainsFunc(job.Spec.Patches, func(patch trainer.Patch) bool { return patch.Manager == kueueManager }) {
		return nil, nil
	}
	list, err := c.workloads().List(ctx, workloadsOf(job))
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, throughKueue(job, err)
	}
	items := make([]*unstructured.Unstructured, len(list.Items))
	for i := range list.Items {
		items[i] = &list.Items[i]
	}
	workloads, err := decodeAll[workload](items)
	if err != nil {
		return nil, err
	}
	if len(workloads) == 0 {
		return nil, fmt.Errorf("trainjob %q is in queue %s, and Kueue has made no Workload for it yet; try again", job.Name, queueOf(job))
	}
	return currentWorkload(workloads), nil
}

func throughKueue(job metav1.Object, err error) error {
	return fmt.Errorf("trainjob %q is in queue %s, so it is suspended and resumed through its Workload: %w", job.GetName(), queueOf(job), err)
}
