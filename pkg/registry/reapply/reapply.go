// Package reapply mends the cases in which the generic field manager would
// lose part of a manifest, or change an object when the same one is applied again.
package reapply

import (
	"bytes"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// KeepManagerOrder puts an updated object's managers back in their stored order.
//
// The field manager stamps the applier's entry whenever defaults or spelling
// make the manifest differ from the object, and sorts the entries by time. The
// generic store withdraws such a stamp if nothing else changed, but compares
// entries by position, so with two appliers it would see a change.
func KeepManagerOrder(object, stored *metav1.ObjectMeta) {
	if len(object.ManagedFields) != len(stored.ManagedFields) {
		return
	}
	ordered := make([]metav1.ManagedFieldsEntry, len(stored.ManagedFields))
	for i, entry := range stored.ManagedFields {
		at := IndexOf(object.ManagedFields, entry)
		if at < 0 {
			return
		}
		ordered[i] = object.ManagedFields[at]
	}
	object.ManagedFields = ordered
}

// IndexOf finds the entry of the same manager, whatever its fields and time, or returns -1.
func IndexOf(entries []metav1.ManagedFieldsEntry, entry metav1.ManagedFieldsEntry) int {
	return slices.IndexFunc(entries, func(e metav1.ManagedFieldsEntry) bool {
		return e.Manager == entry.Manager && e.Operation == entry.Operation && e.APIVersion == entry.APIVersion && e.Subresource == entry.Subresource
	})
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
