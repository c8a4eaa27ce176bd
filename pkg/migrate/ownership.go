package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/tools/cache"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/recovery"
)

const (
	kueueJobUIDLabel = "kueue.x-k8s.io/job-uid"
	// ownersPerProbe keeps the collector's look-ups for one probe to seconds.
	ownersPerProbe = 100
)

// findOwnedKinds looks where the garbage collector does, since deleting the CRDs
// would take along whatever a TrainJob owns, of any kind.
func (m *migration) findOwnedKinds(ctx context.Context) error {
	// Our own group is down for part of a migration.
	lists, err := m.kube.Discovery().ServerPreferredNamespacedResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return err
	}
	collectable, err := discovery.GroupVersionResources(
		discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "watch", "patch", "delete"}}, lists))
	if err != nil {
		return err
	}
	var resources []schema.GroupVersionResource
	for resource := range collectable {
		if resource.Group != trainer.GroupName && resource.Resource != "events" {
			resources = append(resources, resource)
		}
	}
	// A conversion webhook may be down, Kueue's for one, until the migration ends.
	for _, err := range m.dependents.Include(ctx, resources) {
		m.printf("Note: %v; if TrainJobs own any of these, they are not carried over.", err)
	}
	return ctx.Err()
}

// detach takes all that TrainJobs own out of the garbage collector's reach.
func (m *migration) detach(ctx context.Context) error {
	_, err := m.dependents.Detach(ctx, func(types.UID) bool { return true })
	return err
}

// attach gives detached objects back to their jobs. successors maps each job's
// UID before the move to the job as the host serves it now.
func (m *migration) attach(ctx context.Context, successors map[types.UID]metav1.Object) error {
	all, err := m.dependents.List(ctx)
	if err != nil {
		return err
	}
	detached := slices.DeleteFunc(all, func(d recovery.Dependent) bool { return !d.Detached || successors[d.Owner.UID] == nil })
	owners := map[string][]metav1.OwnerReference{}
	seen := map[types.UID]bool{}
	for _, dependent := range detached {
		if owner := dependent.Owner; !seen[owner.UID] {
			seen[owner.UID] = true
			owners[dependent.Namespace] = append(owners[dependent.Namespace],
				metav1.OwnerReference{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Name, UID: successors[owner.UID].GetUID()})
		}
	}
	for namespace, references := range owners {
		for some := range slices.Chunk(references, ownersPerProbe) {
			if err := m.probeCollector(ctx, namespace, some); err != nil {
				return err
			}
		}
	}
	if err := m.labelWithOwner(ctx, detached, successors); err != nil {
		return err
	}
	_, err = m.dependents.Attach(ctx, func(former types.UID) types.UID {
		if job := successors[former]; job != nil {
			return job.GetUID()
		}
		return ""
	})
	return err
}

// labelWithOwner sets the labels by which our controller and Kueue find a job's objects.
// It drops our count of the job's generations, which a new UID starts afresh.
func (m *migration) labelWithOwner(ctx context.Context, dependents []recovery.Dependent, successors map[types.UID]metav1.Object) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for _, dependent := range dependents {
		label := trainer.JobUIDLabel
		if dependent.Resource.Resource == "workloads" {
			label = kueueJobUIDLabel
		}
		patch := fmt.Appendf(nil, `{"metadata":{"labels":{%q:%q},"annotations":{%q:null}}}`,
			label, successors[dependent.Owner.UID].GetUID(), trainer.JobGenerationAnnotation)
		group.Go(func() error {
			_, err := m.metadata.Resource(dependent.Resource).Namespace(dependent.Namespace).
				Patch(ctx, dependent.Name, types.MergePatchType, patch, metav1.PatchOptions{})
			return ignoreNotFound(err)
		})
	}
	return group.Wait()
}

// probeCollector asks the garbage collector itself whether it believes in the
// owners, as it may remember having seen their UIDs deleted with the CRD. It
// gets a ConfigMap that they own, along with one owner that does not exist, and
// answers by striking out every owner that it holds to be gone.
func (m *migration) probeCollector(ctx context.Context, namespace string, owners []metav1.OwnerReference) error {
	nobody := metav1.OwnerReference{APIVersion: "v1", Kind: "ConfigMap", Name: name + "-nobody", UID: uuid.NewUUID()}
	configMaps := m.kube.CoreV1().ConfigMaps(namespace)
	probeName := name + "-probe"
	remove := func() error { return ignoreNotFound(configMaps.Delete(ctx, probeName, metav1.DeleteOptions{})) }
	if err := remove(); err != nil {
		return err
	}
	probe := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: probeName, OwnerReferences: append([]metav1.OwnerReference{nobody}, owners...)}}
	_, err := configMaps.Create(ctx, probe, metav1.CreateOptions{})
	if apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return nil
	} else if err != nil {
		return fmt.Errorf("probing the garbage collector: %w", err)
	}

	var believed []metav1.OwnerReference
	err = m.await(ctx, func(ctx context.Context) error {
		answer, err := configMaps.Get(ctx, probeName, metav1.GetOptions{})
		if err != nil {
			believed = nil
			return ignoreNotFound(err)
		}
		if believed = answer.OwnerReferences; slices.Contains(believed, nobody) {
			return errors.New("the garbage collector has not caught up")
		}
		return nil
	})
	if err = errors.Join(err, remove()); err != nil {
		return err
	}
	for _, owner := range owners {
		if !slices.Contains(believed, owner) {
			return fmt.Errorf("the garbage collector holds TrainJob %s to be deleted, and would delete its JobSet; restart kube-controller-manager",
				cache.NewObjectName(namespace, owner.Name))
		}
	}
	return nil
}
