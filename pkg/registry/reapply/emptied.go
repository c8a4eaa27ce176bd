package reapply

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
)

// RestoreEmptyObjects puts back an object, such as "mpi: {}", that a manager
// applied and the field manager lost. It is for kinds that all versions spell alike.
//
// Pruning such an object's defaults leaves null, which the field manager later
// mends, unless it first converts the result for a manager of another version.
func RestoreEmptyObjects(_ context.Context, object, stored runtime.Object) (runtime.Object, error) {
	managers := object.(metav1.Object).GetManagedFields()
	if !slices.ContainsFunc(managers, func(m metav1.ManagedFieldsEntry) bool { return m.APIVersion != managers[0].APIVersion }) {
		return object, nil
	}
	var now, before unstructured.Unstructured
	if err := install.Scheme.Convert(object, &now, install.StorageVersion); err != nil {
		return nil, err
	}
	if err := install.Scheme.Convert(stored, &before, install.StorageVersion); err != nil {
		return nil, err
	}
	for _, manager := range managers {
		owned, err := FieldsOf(manager)
		if err != nil {
			return nil, err
		}
		for path := range owned.Leaves().All() {
			names := fieldNames(path)
			_, present, _ := unstructured.NestedFieldNoCopy(now.Object, names...)
			if _, wasObject, _ := unstructured.NestedMap(before.Object, names...); present || !wasObject {
				continue
			}
			if err := unstructured.SetNestedMap(now.Object, map[string]any{}, names...); err != nil {
				return nil, err
			}
		}
	}
	versioned, err := install.Scheme.ConvertToVersion(&now, install.StorageVersion)
	if err != nil {
		return nil, err
	}
	install.Scheme.Default(versioned)
	return install.Scheme.ConvertToVersion(versioned, trainer.SchemeGroupVersion)
}

// fieldNames ends at the first list, which is no object and so is left alone.
func fieldNames(path fieldpath.Path) (names []string) {
	for _, element := range path {
		if element.FieldName == nil {
			break
		}
		names = append(names, *element.FieldName)
	}
	return names
}

// FieldsOf decodes what a manager owns.
func FieldsOf(entry metav1.ManagedFieldsEntry) (*fieldpath.Set, error) {
	fields := fieldpath.NewSet()
	if entry.FieldsV1 == nil {
		return fields, nil
	}
	if err := fields.FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes())); err != nil {
		return nil, fmt.Errorf("reading the fields of manager %q: %w", entry.Manager, err)
	}
	return fields, nil
}
