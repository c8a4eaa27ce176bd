package migrate

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/recovery"
)

// recreate notes in successors what has become of each job.
func (m *migration) recreate(ctx context.Context, load *cargo, successors map[types.UID]metav1.Object) error {
	if err := m.holdFailedJobs(ctx, load.jobs); err != nil {
		return err
	}
	var mu sync.Mutex
	// One object that the host will never take must not keep all others frozen.
	leaveBehind := func(err error) error {
		if !errors.Is(err, errRefusedForGood) {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		m.printf("%v", err)
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for _, rt := range load.runtimes {
		group.Go(func() error {
			_, err := m.createForTrainer(ctx, rt)
			return leaveBehind(err)
		})
	}
	for _, job := range load.jobs {
		group.Go(func() error {
			created, err := m.createForTrainer(ctx, job.TrainJob)
			if err != nil {
				return leaveBehind(err)
			}
			mu.Lock()
			// An interrupted run may have attached objects to the new UID already.
			successors[job.UID], successors[created.GetUID()] = created, created
			mu.Unlock()
			return m.restoreSnapshot(ctx, job)
		})
	}
	return group.Wait()
}

// holdFailedJobs suspends and unqueues the failed jobs that have no JobSet.
// Trainer v2.2 takes back a Failed condition, and would start them again.
func (m *migration) holdFailedJobs(ctx context.Context, jobs []pinnedJob) error {
	dependents, err := m.dependents.List(ctx)
	if err != nil {
		return err
	}
	withJobSet := sets.New[types.UID]()
	for _, dependent := range dependents {
		if dependent.Resource == jobSetResource {
			withJobSet.Insert(dependent.Owner.UID)
		}
	}
	for _, job := range jobs {
		if trainer.PhaseOf(job.TrainJob) == trainer.PhaseFailed && !withJobSet.Has(job.UID) {
			job.Spec.Suspend = new(true)
			delete(job.Labels, trainer.QueueLabel)
		}
	}
	return nil
}

var errRefusedForGood = errors.New("stays behind")

func namespaceIsGoing(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && apierrors.IsNotFound(err) && status.ErrStatus.Details != nil && status.ErrStatus.Details.Kind == "namespaces" ||
		apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
}

func asTrainers(object runtime.Object) (*unstructured.Unstructured, error) {
	encoded, err := runtime.Encode(install.Codecs.LegacyCodec(v1alpha1.SchemeGroupVersion), object)
	if err != nil {
		return nil, err
	}
	converted := &unstructured.Unstructured{}
	if err := converted.UnmarshalJSON(encoded); err != nil {
		return nil, err
	}
	clearIdentity(converted)
	// The CRDs drop the fields that are ours alone, but would keep these.
	for _, annotation := range []string{trainer.RuntimeRevisionAnnotation, trainer.TemplateGenerationAnnotation} {
		unstructured.RemoveNestedField(converted.Object, "metadata", "annotations", annotation)
	}
	return converted, nil
}

func (m *migration) createForTrainer(ctx context.Context, object runtime.Object) (*unstructured.Unstructured, error) {
	want, err := asTrainers(object)
	if err != nil {
		return nil, err
	}
	resource, _ := meta.UnsafeGuessKindToResource(want.GroupVersionKind())
	client := m.dynamic.Resource(resource).Namespace(want.GetNamespace())
	created, err := client.Create(ctx, want, metav1.CreateOptions{FieldManager: name})
	if apierrors.IsInvalid(err) || namespaceIsGoing(err) {
		return nil, fmt.Errorf("%s %w: %w", describe(want.GetKind(), want), errRefusedForGood, err)
	}
	if apierrors.IsAlreadyExists(err) {
		created, err = client.Get(ctx, want.GetName(), metav1.GetOptions{})
	}
	// Trainer's CRD refuses a status that holds none of its own fields.
	if job, isJob := object.(*trainer.TrainJob); err == nil && isJob && len(job.Status.Conditions)+len(job.Status.JobsStatus) > 0 {
		created.Object["status"] = want.Object["status"]
		created, err = client.UpdateStatus(ctx, created, metav1.UpdateOptions{FieldManager: name})
	}
	if err != nil {
		return nil, fmt.Errorf("creating %s: %w", describe(want.GetKind(), want), err)
	}
	return created, nil
}

// restoreSnapshot pins a job that began with us. One from before the migration still has its snapshot.
func (m *migration) restoreSnapshot(ctx context.Context, job pinnedJob) error {
	if job.Spec.ManagedBy != trainer.ManagedByController || job.Status.FinalCondition() != nil {
		return nil
	}
	var rt runtime.Object = job.runtime
	if job.runtime.Namespace == "" {
		rt = (*trainer.ClusterTrainingRuntime)(job.runtime)
	}
	converted, err := asTrainers(rt)
	if err != nil {
		return err
	}
	text, err := yaml.Marshal(converted)
	if err != nil {
		return err
	}
	// It is created detached, like the rest, because the collector may not know the new owner yet.
	snapshot := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: job.Name + snapshotSuffix}, Data: map[string]string{snapshotKey: string(text)}}
	if err := recovery.MarkDetached(&snapshot.ObjectMeta, trainer.ControllerRef(job)); err != nil {
		return err
	}
	_, err = m.kube.CoreV1().ConfigMaps(job.Namespace).Create(ctx, snapshot, metav1.CreateOptions{})
	return ignoreExisting(err)
}
