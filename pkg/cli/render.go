package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/validation"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
)

type renderOptions struct {
	*plugin
	files  genericclioptions.FileNameFlags
	output *output

	// runtimes holds those of the files, and those fetched so far.
	runtimes map[runtimeKey]foundRuntime
	failed   bool
}

type runtimeKey struct {
	kind, namespace, name string
}

// foundRuntime is empty if the runtime does not exist.
type foundRuntime struct {
	runtime *trainer.Runtime
	err     error
}

func (p *plugin) renderCommand() *cobra.Command {
	o := &renderOptions{plugin: p, runtimes: map[runtimeKey]foundRuntime{}, files: genericclioptions.FileNameFlags{
		Usage:     "A file, directory or URL with TrainJobs and runtimes, or - for standard input.",
		Filenames: &[]string{}, Kustomize: new(""), Recursive: new(false),
	}}
	cmd := &cobra.Command{
		Use:   "render -f FILE...",
		Short: "Show what jobs would become, or the errors that the server would give",
		Long: `Show the JobSet and the other objects that each job in the files would become,
or the errors that the server would give. Nothing is created.

Runtimes among the files are checked too, and other kinds are ignored. Only a
runtime that is not among the files is read from the cluster.`,
		Example: `  kubectl trainjob render -f job.yaml
  kubectl trainjob render -f runtimes/ -f jobs/ -o name
  helm template ./chart | kubectl trainjob render -f -`,
		RunE: func(cmd *cobra.Command, args []string) error {
			// The shell turns "-f *.yaml" into one flag and some arguments.
			*o.files.Filenames = append(*o.files.Filenames, args...)
			return o.run(cmd.Context())
		},
	}
	o.files.AddFlags(cmd.Flags())
	o.output = addOutputFlags(cmd, "yaml")
	return cmd
}

func (o *renderOptions) run(ctx context.Context) error {
	files := o.files.ToOptions()
	if err := errors.Join(files.RequireFilenameOrKustomize(), o.output.prepare()); err != nil {
		return err
	}
	manifests, errs := o.readManifests(&files)
	for _, err := range errs {
		o.notify("%s", describeError(err))
	}
	o.failed = len(errs) > 0
	if len(manifests) == 0 && !o.failed {
		return errors.New("the files hold no TrainJob and no runtime")
	}

	// A job may come before its runtime.
	for _, m := range manifests {
		if m.kind.Kind != trainer.TrainJobKind {
			o.checkRuntime(m)
		}
	}
	var objects []runtime.Object
	for _, m := range manifests {
		if m.kind.Kind == trainer.TrainJobKind {
			objects = append(objects, o.renderJob(ctx, m)...)
		}
	}
	if len(objects) > 0 || !o.failed {
		if err := o.print(objects); err != nil {
			return err
		}
	}
	if o.failed {
		return errReported
	}
	return nil
}

func (o *renderOptions) checkRuntime(m *manifest) {
	key := runtimeKey{kind: m.kind.Kind, namespace: m.namespace, name: m.name}
	o.runtimes[key] = foundRuntime{err: fmt.Errorf("not checked, because its runtime in %s has errors", m.source)}
	if m.err != nil {
		o.refuse(m, m.err)
		return
	}
	rt := trainer.AsRuntime(m.object)
	warnings, errs := render.AdmitRuntime(rt, nil)
	if o.accept(m, warnings, errs) {
		o.runtimes[key] = foundRuntime{runtime: rt}
	}
}

func (o *renderOptions) renderJob(ctx context.Context, m *manifest) []runtime.Object {
	job, ok := m.object.(*trainer.TrainJob)
	if !ok {
		o.refuse(m, m.err)
		return nil
	}
	job.Status = trainer.TrainJobStatus{}
	found := o.runtimeOf(ctx, job)
	if found.err != nil {
		o.refuse(m, found.err)
		return nil
	}
	settings := render.Settings{ProgressURL: render.DefaultProgressURL, Paths: validation.PatchPathsFor(m.kind.Version)}
	plan, warnings, errs := render.AdmitJob(job, nil, found.runtime, settings)
	if !o.accept(m, warnings, errs) {
		return nil
	}
	objects := plan.Objects()
	for _, child := range objects {
		// The job has no UID yet, and a reference without one is invalid.
		if metadata, err := meta.Accessor(child); err == nil {
			metadata.SetOwnerReferences(nil)
			delete(metadata.GetLabels(), trainer.JobUIDLabel)
		}
	}
	return objects
}

// runtimeOf goes to the cluster only for a runtime that the files lack.
func (o *renderOptions) runtimeOf(ctx context.Context, job *trainer.TrainJob) foundRuntime {
	ref := job.Spec.RuntimeRef
	key := runtimeKey{kind: ref.Kind, name: ref.Name}
	switch {
	case ref.APIGroup != trainer.GroupName || ref.Name == "":
		return foundRuntime{}
	case ref.Kind == trainer.TrainingRuntimeKind:
		key.namespace = job.Namespace
	case ref.Kind != trainer.ClusterTrainingRuntimeKind:
		return foundRuntime{}
	}
	found, known := o.runtimes[key]
	if !known {
		if found.runtime, found.err = o.fetchRuntime(ctx, key); found.err != nil {
			found.err = fmt.Errorf("spec.runtimeRef: %s %q is not among the files, and cannot be read from a cluster: %w", key.kind, key.name, found.err)
		}
		o.runtimes[key] = found
	}
	return found
}

func (o *renderOptions) fetchRuntime(ctx context.Context, key runtimeKey) (*trainer.Runtime, error) {
	c, err := o.connect()
	if err != nil {
		return nil, err
	}
	var served runtime.Object
	if key.kind == trainer.TrainingRuntimeKind {
		served, err = c.trainer.TrainingRuntimes(key.namespace).Get(ctx, key.name, metav1.GetOptions{})
	} else {
		served, err = c.trainer.ClusterTrainingRuntimes().Get(ctx, key.name, metav1.GetOptions{})
	}
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	internal, err := install.Scheme.ConvertToVersion(served, trainer.SchemeGroupVersion)
	return trainer.AsRuntime(internal), err
}

// accept passes on the server's verdict, and reports whether it is yes.
func (o *renderOptions) accept(m *manifest, warnings []string, errs field.ErrorList) bool {
	for _, warning := range warnings {
		o.notify("%s: Warning: %s %q: %s", m.source, m.kind.Kind, m.name, warning)
	}
	if len(errs) > 0 {
		o.notify("%s: %s", m.source, describeError(apierrors.NewInvalid(m.kind.GroupKind(), m.name, errs)))
		o.failed = true
	}
	return len(errs) == 0
}

func (o *renderOptions) refuse(m *manifest, err error) {
	o.notify("%s: error: %s %q: %v", m.source, m.kind.Kind, m.name, err)
	o.failed = true
}

// print writes YAML documents or names one by one, and other formats as one List.
func (o *renderOptions) print(objects []runtime.Object) error {
	if format := o.output.format(); format != "yaml" && format != "kyaml" && format != "name" {
		list := &metav1.List{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}, Items: []runtime.RawExtension{}}
		for _, child := range objects {
			list.Items = append(list.Items, runtime.RawExtension{Object: child})
		}
		objects = []runtime.Object{list}
	}
	for _, child := range objects {
		if err := o.output.print(child, o.out); err != nil {
			return err
		}
	}
	return nil
}
