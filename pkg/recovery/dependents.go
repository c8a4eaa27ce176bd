package recovery

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"
	"k8s.io/client-go/util/retry"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
)

const (
	// DetachedLabel marks what a TrainJob used to own, with that job's UID.
	DetachedLabel = trainer.GroupName + "/detached-from"
	// formerOwnerAnnotation holds the owner reference, so that detaching can be undone.
	formerOwnerAnnotation = trainer.GroupName + "/former-owner"
)

var (
	jobSetResource = schema.GroupVersionResource{Group: "jobset.x-k8s.io", Version: "v1alpha2", Resource: "jobsets"}

	// dependentResources lists what TrainJobs own, each in the versions to try.
	dependentResources = [][]schema.GroupVersionResource{
		{jobSetResource},
		{{Version: "v1", Resource: "configmaps"}},
		{{Version: "v1", Resource: "secrets"}},
		{{Version: "v1", Resource: "persistentvolumeclaims"}},
		{{Group: "scheduling.x-k8s.io", Version: "v1alpha1", Resource: "podgroups"}},
		{{Group: "scheduling.volcano.sh", Version: "v1beta1", Resource: "podgroups"}},
		{{Group: kueueGroup, Version: "v1beta2", Resource: "workloads"}, {Group: kueueGroup, Version: "v1beta1", Resource: "workloads"}},
	}
)

const kueueGroup = "kueue.x-k8s.io"

// Dependent is an object in the host that a TrainJob owns, or owned until it was detached.
type Dependent struct {
	Resource        schema.GroupVersionResource
	Namespace, Name string
	Owner           metav1.OwnerReference
	Detached        bool
	Terminating     bool
	// JobGeneration is the owner's generation when a JobSet was last written.
	JobGeneration int64
}

// Dependents finds, detaches and reattaches what TrainJobs own. It sees only
// metadata, so never the content of a Secret.
type Dependents struct {
	client    metadata.Interface
	resources [][]schema.GroupVersionResource
}

// NewDependents connects to the host.
func NewDependents(host *rest.Config) (*Dependents, error) {
	host = rest.CopyConfig(host)
	host.QPS = -1
	client, err := metadata.NewForConfig(host)
	return &Dependents{client, slices.Clone(dependentResources)}, err
}

// Include adds those of the resources in which people or their tools have given
// a TrainJob something else to own, such as a Service or a NetworkPolicy.
// It goes on past those that it cannot list, and returns their errors.
func (d *Dependents) Include(ctx context.Context, resources []schema.GroupVersionResource) (unread []error) {
	for _, resource := range resources {
		if slices.ContainsFunc(d.resources, func(known []schema.GroupVersionResource) bool {
			return known[0].GroupResource() == resource.GroupResource()
		}) {
			continue
		}
		found, err := d.list(ctx, resource)
		if err != nil {
			unread = append(unread, err)
		} else if len(found) > 0 {
			d.resources = append(d.resources, []schema.GroupVersionResource{resource})
		}
	}
	return unread
}

// List returns the JobSets, companions and Kueue Workloads of all TrainJobs, JobSets first.
func (d *Dependents) List(ctx context.Context) ([]Dependent, error) {
	var all []Dependent
	for _, versions := range d.resources {
		found, err := d.list(ctx, versions...)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// list reads the first of the versions that the host serves, if any.
func (d *Dependents) list(ctx context.Context, versions ...schema.GroupVersionResource) ([]Dependent, error) {
	for _, resource := range versions {
		pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return d.client.Resource(resource).List(ctx, options)
		})
		pages.PageSize = 5000
		var found []Dependent
		err := pages.EachListItem(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
			if dependent, ok := asDependent(resource, item.(*metav1.PartialObjectMetadata)); ok {
				found = append(found, dependent)
			}
			return nil
		})
		if apierrors.IsNotFound(err) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("listing %s: %w", resource.GroupResource(), err)
		}
		return found, nil
	}
	return nil, nil
}

// isTrainJob ignores versions that we do not serve, as the garbage collector does.
func isTrainJob(owner metav1.OwnerReference) bool {
	kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind)
	return kind.Kind == trainer.TrainJobKind && slices.Contains(install.Versions, kind.GroupVersion())
}

func asDependent(resource schema.GroupVersionResource, object *metav1.PartialObjectMetadata) (Dependent, bool) {
	dependent := Dependent{Resource: resource, Namespace: object.Namespace, Name: object.Name, Terminating: object.DeletionTimestamp != nil}
	dependent.JobGeneration = generationIn(object.Annotations, trainer.JobGenerationAnnotation)
	if i := slices.IndexFunc(object.OwnerReferences, isTrainJob); i >= 0 {
		dependent.Owner = object.OwnerReferences[i]
		return dependent, true
	}
	former, detached := object.Annotations[formerOwnerAnnotation]
	dependent.Detached = true
	return dependent, detached && json.Unmarshal([]byte(former), &dependent.Owner) == nil && isTrainJob(dependent.Owner)
}

// Detach takes the dependents of the chosen jobs out of the garbage collector's
// reach, and returns those that it changed.
func (d *Dependents) Detach(ctx context.Context, chosen func(job types.UID) bool) ([]Dependent, error) {
	return d.change(ctx,
		func(dependent Dependent) bool { return !dependent.Detached && chosen(dependent.Owner.UID) },
		func(dependent Dependent, owners []metav1.OwnerReference) (ownershipPatch, error) {
			former, err := json.Marshal(dependent.Owner)
			return newOwnershipPatch(slices.DeleteFunc(owners, isTrainJob), new(string(dependent.Owner.UID)), new(string(former))), err
		})
}

// MarkDetached makes a new object look as if Detach had taken it from owner, so that Attach finds it.
func MarkDetached(object *metav1.ObjectMeta, owner metav1.OwnerReference) error {
	former, err := json.Marshal(owner)
	metav1.SetMetaDataLabel(object, DetachedLabel, string(owner.UID))
	metav1.SetMetaDataAnnotation(object, formerOwnerAnnotation, string(former))
	return err
}

// Attach undoes Detach. ownerNow takes the UID of a former owner and returns
// the UID that the job has now, or "" to leave its dependents detached.
func (d *Dependents) Attach(ctx context.Context, ownerNow func(former types.UID) types.UID) ([]Dependent, error) {
	return d.change(ctx,
		func(dependent Dependent) bool { return dependent.Detached && ownerNow(dependent.Owner.UID) != "" },
		func(dependent Dependent, owners []metav1.OwnerReference) (ownershipPatch, error) {
			dependent.Owner.UID = ownerNow(dependent.Owner.UID)
			return newOwnershipPatch(slices.Insert(owners, 0, dependent.Owner), nil, nil), nil
		})
}

// ownershipPatch is the metadata of a merge patch, in which nil removes.
type ownershipPatch struct {
	ResourceVersion string                  `json:"resourceVersion"`
	OwnerReferences []metav1.OwnerReference `json:"ownerReferences"`
	Labels          map[string]*string      `json:"labels"`
	Annotations     map[string]*string      `json:"annotations"`
}

func newOwnershipPatch(owners []metav1.OwnerReference, label, annotation *string) ownershipPatch {
	return ownershipPatch{
		OwnerReferences: owners,
		Labels:          map[string]*string{DetachedLabel: label},
		Annotations:     map[string]*string{formerOwnerAnnotation: annotation},
	}
}

func (d *Dependents) change(ctx context.Context, needed func(Dependent) bool,
	patchFor func(Dependent, []metav1.OwnerReference) (ownershipPatch, error),
) ([]Dependent, error) {
	all, err := d.List(ctx)
	if err != nil {
		return nil, err
	}
	chosen := slices.DeleteFunc(all, func(dependent Dependent) bool { return !needed(dependent) })
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(16)
	for _, listed := range chosen {
		client := d.client.Resource(listed.Resource).Namespace(listed.Namespace)
		attempt := func() error {
			object, err := client.Get(ctx, listed.Name, metav1.GetOptions{})
			if err != nil {
				return err
			}
			current, ok := asDependent(listed.Resource, object)
			if !ok || !needed(current) {
				return nil
			}
			patch, err := patchFor(current, object.OwnerReferences)
			if err != nil {
				return err
			}
			patch.ResourceVersion = object.ResourceVersion
			body, err := json.Marshal(map[string]ownershipPatch{"metadata": patch})
			if err != nil {
				return err
			}
			_, err = client.Patch(ctx, listed.Name, types.MergePatchType, body, metav1.PatchOptions{})
			return err
		}
		workers.Go(func() error {
			if err := retry.RetryOnConflict(retry.DefaultBackoff, attempt); err != nil && !apierrors.IsNotFound(err) {
				return fmt.Errorf("changing the owner of %s %s/%s: %w", listed.Resource.GroupResource(), listed.Namespace, listed.Name, err)
			}
			return nil
		})
	}
	return chosen, workers.Wait()
}
