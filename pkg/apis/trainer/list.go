package trainer

import "k8s.io/apimachinery/pkg/runtime/schema"

// ListItems shapes a served list's items as a CRD's are, which the Python SDK
// depends on: each names its kind, and none at all is [], not null.
func ListItems[T any, PT interface {
	*T
	GetObjectKind() schema.ObjectKind
}](items []T, kind schema.GroupVersionKind) []T {
	if items == nil {
		return []T{}
	}
	for i := range items {
		PT(&items[i]).GetObjectKind().SetGroupVersionKind(kind)
	}
	return items
}
