package reapply

import (
	"context"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/apiserver/pkg/admission"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
)

type manifestKey struct{}

// WithManifest marks a request as a server-side apply of manifest.
func WithManifest(ctx context.Context, manifest []byte) context.Context {
	return context.WithValue(ctx, manifestKey{}, manifest)
}

// KeepEmptyObjects puts back what an apply loses: the field manager drops any
// object whose last field it prunes, but "torch: {}" means Torch. It is an
// admission step so that webhooks and policies see the mended object.
type KeepEmptyObjects struct{}

var _ admission.MutationInterface = KeepEmptyObjects{}

// Handles leaves out creates, in which nothing is pruned.
func (KeepEmptyObjects) Handles(operation admission.Operation) bool {
	return operation == admission.Update
}

// Admit restores the objects that other managers own, and then those that the manifest states.
func (KeepEmptyObjects) Admit(ctx context.Context, request admission.Attributes, _ admission.ObjectInterfaces) error {
	body, isApply := ctx.Value(manifestKey{}).([]byte)
	if !isApply || request.GetSubresource() != "" {
		return nil
	}
	var manifest tree
	if err := yaml.Unmarshal(body, &manifest); err != nil {
		return err
	}
	object, applier := request.GetObject(), request.GetOperationOptions().(*metav1.UpdateOptions).FieldManager
	isApplier := func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == applier && entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == ""
	}
	managers := object.(metav1.Object).GetManagedFields()
	object.(metav1.Object).SetManagedFields(nil)
	defer object.(metav1.Object).SetManagedFields(managers)

	// The stored entries count, because a lost object is also taken from its owners.
	others := slices.DeleteFunc(slices.Clone(request.GetOldObject().(metav1.Object).GetManagedFields()), func(entry metav1.ManagedFieldsEntry) bool {
		return isApplier(entry) || entry.Subresource != ""
	})
	for _, other := range others {
		if err := keepOwned(object, request.GetOldObject(), other); err != nil {
			return err
		}
	}
	applied := fieldpath.NewSet()
	if at := slices.IndexFunc(managers, isApplier); at >= 0 {
		var err error
		if applied, err = FieldsOf(managers[at]); err != nil {
			return err
		}
	}
	return editAs(request.GetKind().GroupVersion(), object, func(now tree) { keepStated(now, manifest, applied) })
}

// tree is an object as the field manager sees it.
type tree = map[string]any

func treeOf(object runtime.Object, version schema.GroupVersion) (tree, error) {
	versioned, err := install.Scheme.ConvertToVersion(object, version)
	if err != nil {
		return nil, err
	}
	return runtime.DefaultUnstructuredConverter.ToUnstructured(versioned)
}

// editAs leaves object as it would be read back from storage, without empty
// lists and maps, which the generic store would take for a change.
func editAs(version schema.GroupVersion, object runtime.Object, edit func(tree)) error {
	now, err := treeOf(object, version)
	if err != nil {
		return err
	}
	edit(now)
	versioned, err := install.Scheme.New(version.WithKind(now["kind"].(string)))
	if err != nil {
		return err
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(now, versioned); err != nil {
		return err
	}
	encoded, err := runtime.Encode(install.Codecs.LegacyCodec(version), versioned)
	if err != nil {
		return err
	}
	reflect.ValueOf(object).Elem().SetZero()
	return runtime.DecodeInto(install.Codecs.UniversalDecoder(), encoded, object)
}

func keepOwned(object, stored runtime.Object, manager metav1.ManagedFieldsEntry) error {
	version := schema.FromAPIVersionAndKind(manager.APIVersion, "").GroupVersion()
	if !slices.Contains(install.Versions, version) {
		return nil
	}
	owned, err := FieldsOf(manager)
	if err != nil {
		return err
	}
	before, err := treeOf(stored, version)
	if err != nil {
		return err
	}
	var objects []fieldpath.Path
	for path := range owned.Leaves().All() {
		if objectAt(before, path, false) != nil {
			objects = append(objects, path.Copy())
		}
	}
	if len(objects) == 0 {
		return nil
	}
	return editAs(version, object, func(now tree) {
		for _, path := range objects {
			objectAt(now, path, true)
		}
	})
}

// objectAt returns the object at path, or nil. With create, it adds the objects
// that are missing on the way, but never a list or an item.
func objectAt(node any, path fieldpath.Path, create bool) tree {
	for i, element := range path {
		if element.FieldName == nil {
			node = itemOf(node, element)
			continue
		}
		parent, _ := node.(tree)
		isList := i+1 < len(path) && path[i+1].FieldName == nil
		if create && parent != nil && parent[*element.FieldName] == nil && !isList {
			parent[*element.FieldName] = tree{}
		}
		node = parent[*element.FieldName]
	}
	object, _ := node.(tree)
	return object
}

// itemOf finds an item of a list by its key.
func itemOf(list any, element fieldpath.PathElement) tree {
	items, _ := list.([]any)
	for _, item := range items {
		members, _ := item.(tree)
		differs := func(key value.Field) bool {
			return !value.Equals(key.Value, value.NewValueInterface(members[key.Name]))
		}
		if element.Key != nil && !slices.ContainsFunc(*element.Key, differs) {
			return members
		}
	}
	return nil
}

// keepStated gives now every object that stated has. applied supplies the keys of lists.
func keepStated(now, stated tree, applied *fieldpath.Set) {
	for name, member := range stated {
		within := applied.WithPrefix(fieldpath.FieldNameElement(name))
		switch member := member.(type) {
		case nil:
			// The manifest says that there is none, and has won any conflict over that.
			if kept, isObject := now[name].(tree); isObject && len(kept) == 0 {
				delete(now, name)
			}
		case tree:
			if kept := objectAt(now, fieldpath.MakePathOrDie(name), true); kept != nil {
				keepStated(kept, member, within)
			}
		case []any:
			for key := range within.Children.All() {
				if kept := itemOf(now[name], key); kept != nil {
					keepStated(kept, itemOf(member, key), within.WithPrefix(key))
				}
			}
		}
	}
}
