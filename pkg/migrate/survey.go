package migrate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/pager"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/recovery"
)

// Trainer keeps a job's runtime under snapshotKey, in a ConfigMap named after the job.
const (
	snapshotSuffix = "-runtime-snapshot"
	snapshotKey    = "runtime"
)

var (
	crdResource       = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}
	configMapResource = corev1.SchemeGroupVersion.WithResource("configmaps")
	jobSetResource    = jobsetv1alpha2.GroupVersion.WithResource("jobsets")
	jobResource       = v1alpha1.SchemeGroupVersion.WithResource("trainjobs")
)

// survey is Trainer's installation as the host holds it. Its objects are
// unstructured because they may have fields that our types lack.
type survey struct {
	crds    []*unstructured.Unstructured
	objects []*unstructured.Unstructured
	// snapshots and suspendedJobSets are by the UID of their job.
	snapshots        map[types.UID]*unstructured.Unstructured
	suspendedJobSets map[types.UID]bool
}

func (m *migration) list(ctx context.Context, resource schema.GroupVersionResource, keep func(*unstructured.Unstructured) bool) ([]*unstructured.Unstructured, error) {
	var found []*unstructured.Unstructured
	err := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return m.dynamic.Resource(resource).List(ctx, options)
	}).EachListItemWithAlloc(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
		if object := item.(*unstructured.Unstructured); keep == nil || keep(object) {
			found = append(found, object)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", resource.GroupResource(), err)
	}
	return found, nil
}

func (m *migration) listCRDs(ctx context.Context) ([]*unstructured.Unstructured, error) {
	return m.list(ctx, crdResource, func(crd *unstructured.Unstructured) bool { return resourceOf(crd).Group == trainer.GroupName })
}

// resourceOf gives what a CRD defines. Trainer has only ever served v1alpha1.
func resourceOf(crd *unstructured.Unstructured) schema.GroupVersionResource {
	return schema.ParseGroupResource(crd.GetName()).WithVersion(jobResource.Version)
}

func ownerJobOf(object metav1.Object) types.UID {
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil && owner.Kind == trainer.TrainJobKind {
		return owner.UID
	}
	return types.UID(object.GetLabels()[recovery.DetachedLabel])
}

func (m *migration) survey(ctx context.Context) (*survey, error) {
	crds, err := m.listCRDs(ctx)
	if err != nil {
		return nil, err
	}
	jobCRD := slices.IndexFunc(crds, func(crd *unstructured.Unstructured) bool { return resourceOf(crd) == jobResource })
	if jobCRD < 0 {
		return nil, errors.New("there is nothing to migrate: Kubeflow Trainer's TrainJob CRD is not installed")
	}
	if !hasRuntimePatches(crds[jobCRD]) {
		return nil, fmt.Errorf("CRD %s has no spec.runtimePatches, so it is older than Kubeflow Trainer v2.2; upgrade Trainer to v2.2, v2.3 or v2.4 first", crds[jobCRD].GetName())
	}
	s := &survey{crds: crds, snapshots: map[types.UID]*unstructured.Unstructured{}, suspendedJobSets: map[types.UID]bool{}}
	for _, crd := range crds {
		objects, err := m.list(ctx, resourceOf(crd), nil)
		if err != nil {
			return nil, err
		}
		s.objects = append(s.objects, objects...)
	}
	snapshots, err := m.list(ctx, configMapResource, func(configMap *unstructured.Unstructured) bool {
		return strings.HasSuffix(configMap.GetName(), snapshotSuffix) && ownerJobOf(configMap) != ""
	})
	if err != nil {
		return nil, err
	}
	for _, snapshot := range snapshots {
		s.snapshots[ownerJobOf(snapshot)] = snapshot
	}
	_, err = m.list(ctx, jobSetResource, func(jobSet *unstructured.Unstructured) bool {
		s.suspendedJobSets[ownerJobOf(jobSet)], _, _ = unstructured.NestedBool(jobSet.Object, "spec", "suspend")
		return false
	})
	return s, err
}

func hasRuntimePatches(crd *unstructured.Unstructured) bool {
	versions, _, _ := unstructured.NestedSlice(crd.Object, "spec", "versions")
	return slices.ContainsFunc(versions, func(version any) bool {
		_, found, _ := unstructured.NestedFieldNoCopy(version.(map[string]any),
			"schema", "openAPIV3Schema", "properties", "spec", "properties", "runtimePatches")
		return found
	})
}

// export writes the survey as a List that kubectl can read.
func (s *survey) export(w io.Writer) error {
	list := unstructured.UnstructuredList{}
	list.SetAPIVersion("v1")
	list.SetKind("List")
	for _, object := range slices.Concat(s.crds, s.objects, slices.Collect(maps.Values(s.snapshots))) {
		list.Items = append(list.Items, *object)
	}
	return json.NewEncoder(w).Encode(&list)
}
