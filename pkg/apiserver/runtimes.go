package apiserver

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/yaml"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	trainerclient "github.com/trainjob-apiserver/trainjob-apiserver/pkg/generated/clientset/versioned/typed/trainer/v1alpha1"
)

const (
	// runtimeRecord names the ConfigMap that maps each runtime that was ever
	// installed to the store that received it. It tells deleted from new.
	runtimeRecord = serverName + "-runtimes"
	// The file that a runtime came from, and its generation just after. They tell edited from outdated.
	shippedDigestAnnotation     = "trainer.kubeflow.org/shipped-digest"
	shippedGenerationAnnotation = "trainer.kubeflow.org/shipped-generation"
)

// runtimeInstaller gives a store each shipped runtime once, and updates those that nobody has edited.
type runtimeInstaller struct {
	files      fs.FS
	storeID    string
	runtimes   trainerclient.ClusterTrainingRuntimeInterface
	jobs       trainerclient.TrainJobInterface
	configMaps corev1client.ConfigMapInterface
}

// run tries until it succeeds or ctx ends: a webhook may not be up yet, or a runtime in use.
func (i runtimeInstaller) run(ctx context.Context) {
	backoff := wait.Backoff{Duration: time.Second, Factor: 2, Steps: 10, Cap: 5 * time.Minute}
	_ = backoff.DelayFunc().Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		err := i.installAll(ctx)
		if err != nil && ctx.Err() == nil {
			klog.ErrorS(err, "Cannot install the shipped runtimes yet")
		}
		return err == nil, nil
	})
}

func (i runtimeInstaller) installAll(ctx context.Context) error {
	record, err := i.configMaps.Get(ctx, runtimeRecord, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		record, err = i.configMaps.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: runtimeRecord}}, metav1.CreateOptions{})
	}
	if err != nil {
		return err
	}
	paths, err := fs.Glob(i.files, "runtimes/*.yaml")
	if err != nil {
		return err
	}
	installed := map[string]string{}
	maps.Copy(installed, record.Data)
	var errs []error
	for _, path := range paths {
		shipped, err := i.read(path)
		if err == nil {
			err = i.install(ctx, shipped, installed[shipped.Name] == i.storeID)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", path, err))
			continue
		}
		installed[shipped.Name] = i.storeID
	}
	if !maps.Equal(installed, record.Data) {
		record.Data = installed
		_, err = i.configMaps.Update(ctx, record, metav1.UpdateOptions{})
	}
	return errors.Join(append(errs, err)...)
}

func (i runtimeInstaller) read(path string) (*v1alpha1.ClusterTrainingRuntime, error) {
	content, err := fs.ReadFile(i.files, path)
	if err != nil {
		return nil, err
	}
	shipped := &v1alpha1.ClusterTrainingRuntime{}
	if err := yaml.UnmarshalStrict(content, shipped); err != nil {
		return nil, err
	}
	metav1.SetMetaDataAnnotation(&shipped.ObjectMeta, shippedDigestAnnotation, fmt.Sprintf("%x", sha256.Sum256(content)))
	metav1.SetMetaDataAnnotation(&shipped.ObjectMeta, shippedGenerationAnnotation, "1")
	return shipped, nil
}

func (i runtimeInstaller) install(ctx context.Context, shipped *v1alpha1.ClusterTrainingRuntime, installedBefore bool) error {
	live, err := i.runtimes.Get(ctx, shipped.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err) && installedBefore:
		return nil
	case apierrors.IsNotFound(err):
		_, err = i.runtimes.Create(ctx, shipped, metav1.CreateOptions{})
		return err
	case err != nil:
		return err
	}
	digest := shipped.Annotations[shippedDigestAnnotation]
	edited := live.Annotations[shippedGenerationAnnotation] != fmt.Sprint(live.Generation)
	if edited || live.Annotations[shippedDigestAnnotation] == digest {
		return nil
	}
	live.Spec = shipped.Spec
	// A new file need not mean a new spec, so only the server can tell the next generation.
	preview, err := i.runtimes.Update(ctx, live, metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}})
	if err != nil {
		return err
	}
	if preview.Generation != live.Generation {
		if err := i.checkUnusedByKueue(ctx, live.Name); err != nil {
			return err
		}
	}
	live.Annotations[shippedDigestAnnotation] = digest
	live.Annotations[shippedGenerationAnnotation] = fmt.Sprint(preview.Generation)
	_, err = i.runtimes.Update(ctx, live, metav1.UpdateOptions{})
	return err
}

// checkUnusedByKueue fails while an edit of the runtime could stop a job. Kueue
// ignores the pinned copy, and evicts a job whose live runtime has changed.
func (i runtimeInstaller) checkUnusedByKueue(ctx context.Context, name string) error {
	users := fields.Set{"spec.runtimeRef.kind": trainer.ClusterTrainingRuntimeKind, "spec.runtimeRef.name": name}
	jobs, err := i.jobs.List(ctx, metav1.ListOptions{FieldSelector: users.String()})
	if err != nil {
		return err
	}
	for n := range jobs.Items {
		var job trainer.TrainJob
		if err := v1alpha1.Convert_v1alpha1_TrainJob_To_trainer_TrainJob(&jobs.Items[n], &job, nil); err != nil {
			return err
		}
		if job.Queued() && job.Status.FinalCondition() == nil {
			return fmt.Errorf("its update waits for queued jobs such as %s/%s to finish, because Kueue would stop them", job.Namespace, job.Name)
		}
	}
	return nil
}
