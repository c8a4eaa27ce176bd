package cli

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
)

// safeNameLength leaves room in a pod's name for the longest step and index.
const safeNameLength = 28

// rerunSuffix matches what rerunName adds, in the alphabet of rand.String.
var rerunSuffix = regexp.MustCompile(`-r[bcdfghj-np-tv-xz24-9]{4}$`)

// foreignKeys are prefixes of the labels and annotations by which others keep
// track of the original. A deployment tool would prune a copy that had them.
var foreignKeys = []string{
	trainer.RuntimeRevisionAnnotation,
	trainer.TemplateGenerationAnnotation,
	corev1.LastAppliedConfigAnnotation,
	kueueGroup + "/",
	"app.kubernetes.io/instance", // Argo CD's tracking label
	"applyset.kubernetes.io/",
	"argocd.argoproj.io/",
	"helm.toolkit.fluxcd.io/",
	"kustomize.toolkit.fluxcd.io/",
	"meta.helm.sh/",
}

// kueueRequests are the keys under Kueue's prefix that are the user's to write.
var kueueRequests = []string{
	queueLabel,
	kueueGroup + "/priority-class",
	kueueGroup + "/max-exec-time-seconds",
	kueueGroup + "/admission-gated-by",
	kueueGroup + "/podset-",
}

type rerunOptions struct {
	*plugin
	change  *change
	name    string
	suspend bool
}

func (p *plugin) rerunCommand() *cobra.Command {
	o := &rerunOptions{plugin: p}
	cmd := &cobra.Command{
		Use:   "rerun NAME",
		Short: "Submit a fresh copy of a job",
		Long: `Submit a fresh copy of a job, and leave the original as it is.

The copy has the job's spec, labels and annotations, without what the server,
Kueue and deployment tools added. Like any new job, it uses the runtime as that
is now.`,
		Example: `  kubectl trainjob rerun llama
  kubectl trainjob rerun llama --name llama-wider --suspend
  kubectl trainjob rerun llama --dry-run=client -o yaml > llama.yaml`,
		Args:              oneName,
		ValidArgsFunction: offering(p.firstJob),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0]) },
	}
	cmd.Flags().StringVar(&o.name, "name", "", "The copy's name. The default is the job's with a random suffix.")
	cmd.Flags().BoolVar(&o.suspend, "suspend", false, "Create the copy suspended, to change it before it starts. Kueue starts a queued copy regardless.")
	o.change = addChangeFlags(cmd)
	return cmd
}

func (o *rerunOptions) run(ctx context.Context, name string) error {
	if err := o.change.prepare(); err != nil {
		return err
	}
	c, err := o.connect()
	if err != nil {
		return err
	}
	original, err := c.job(ctx, name)
	if err != nil {
		return err
	}
	job := cleanCopy(original)
	job.Spec.Suspend = &o.suspend
	if job, err = o.submit(ctx, c, job, original.Name); err != nil {
		return err
	}
	if revision := job.Annotations[trainer.RuntimeRevisionAnnotation]; revision != "" && revision != original.Annotations[trainer.RuntimeRevisionAnnotation] {
		o.notify("Warning: runtime %s has changed since %s was created, and the copy uses it as it is now", job.Spec.RuntimeRef.Name, original.Name)
	}
	return o.change.report(job, "created", o.out)
}

// submit names and creates the copy. Only the server knows how long a name
// the runtime allows, so the whole name is tried before one that is sure to fit.
func (o *rerunOptions) submit(ctx context.Context, c *cluster, job *v1alpha1.TrainJob, original string) (*v1alpha1.TrainJob, error) {
	create := func(name string) (*v1alpha1.TrainJob, error) {
		job.Name = name
		if o.change.dryRun == dryRunClient {
			return job, nil
		}
		return c.jobs().Create(ctx, job, metav1.CreateOptions{DryRun: o.change.serverDryRun()})
	}
	if o.name != "" {
		return create(o.name)
	}
	if o.change.dryRun != dryRunClient {
		created, err := create(rerunName(original, validation.DNS1035LabelMaxLength))
		if !apierrors.IsInvalid(err) && !apierrors.IsAlreadyExists(err) {
			return created, err
		}
	}
	return create(rerunName(original, max(len(original), safeNameLength)))
}

// rerunName replaces the suffix of an earlier rerun, so that names do not grow.
func rerunName(original string, limit int) string {
	suffix := "-r" + rand.String(4)
	base := rerunSuffix.ReplaceAllString(original, "")
	return strings.TrimRight(base[:min(len(base), limit-len(suffix))], "-") + suffix
}

// cleanCopy returns, without a name, what the job's author would submit.
func cleanCopy(original *v1alpha1.TrainJob) *v1alpha1.TrainJob {
	job := &v1alpha1.TrainJob{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:   original.Namespace,
			Labels:      withoutForeignKeys(original.Labels),
			Annotations: withoutForeignKeys(original.Annotations),
		},
		Spec: *original.Spec.DeepCopy(),
	}
	// Kueue's webhook adds its patch to every new job, and two would be refused.
	job.Spec.RuntimePatches = slices.DeleteFunc(job.Spec.RuntimePatches, func(patch v1alpha1.RuntimePatch) bool { return patch.Manager == kueueManager })
	for i := range job.Spec.RuntimePatches {
		job.Spec.RuntimePatches[i].Time = nil
	}
	return job
}

func withoutForeignKeys(values map[string]string) map[string]string {
	kept := maps.Clone(values)
	maps.DeleteFunc(kept, func(key, _ string) bool {
		starts := func(prefix string) bool { return strings.HasPrefix(key, prefix) }
		return slices.ContainsFunc(foreignKeys, starts) && !slices.ContainsFunc(kueueRequests, starts)
	})
	return kept
}
