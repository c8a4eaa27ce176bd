// Package table builds what kubectl get prints. Every table has NAME first and
// AGE before its wide columns, and no cell can carry a terminal control code.
package table

import (
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/api/meta"
	metatable "k8s.io/apimachinery/pkg/api/meta/table"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// None fills a cell that has no value, so that columns can be split on spaces.
const None = "<none>"

// Category lets "kubectl get training" list every kind of this API.
const Category = "training"

// The columns that every table has.
var (
	Name = metav1.TableColumnDefinition{Name: "Name", Type: "string", Format: "name", Description: metav1.ObjectMeta{}.SwaggerDoc()["name"]}
	Age  = metav1.TableColumnDefinition{Name: "Age", Type: "string", Description: "Time since creation."}
)

// Cells returns one value for each column.
type Cells func(obj runtime.Object) ([]any, error)

// Build makes the table of an object or a list. It only reads obj, which may
// belong to the watch cache.
func Build(obj, options runtime.Object, columns []metav1.TableColumnDefinition, cellsOf Cells) (*metav1.Table, error) {
	opts, _ := options.(*metav1.TableOptions)
	if opts == nil {
		opts = &metav1.TableOptions{}
	}
	table := &metav1.Table{}
	if !opts.NoHeaders {
		table.ColumnDefinitions = slices.Clone(columns)
	}
	addRow := func(item runtime.Object) error {
		cells, err := cellsOf(item)
		if err != nil {
			return err
		}
		if opts.IncludeObject != metav1.IncludeObject {
			item = briefMetadata(item.(metav1.Object))
		}
		table.Rows = append(table.Rows, metav1.TableRow{Cells: cells, Object: runtime.RawExtension{Object: item}})
		return nil
	}

	if list, isList := obj.(metav1.ListMetaAccessor); isList {
		table.ListMeta = *list.GetListMeta().(*metav1.ListMeta)
		table.Rows = make([]metav1.TableRow, 0, meta.LenList(obj))
		return table, meta.EachListItem(obj, addRow)
	}
	table.ResourceVersion = obj.(metav1.Object).GetResourceVersion()
	return table, addRow(obj)
}

// briefMetadata leaves out managedFields, which are most of a row's bytes and
// which no table shows.
func briefMetadata(obj metav1.Object) runtime.Object {
	partial := meta.AsPartialObjectMetadata(obj)
	partial.ManagedFields = nil
	return partial
}

// AgeOf is the cell for the Age column.
func AgeOf(obj metav1.Object) string {
	return metatable.ConvertToHumanReadableDateType(obj.GetCreationTimestamp())
}

// Text is the cell for words that a user chose.
func Text(s string) string {
	if s == "" {
		return None
	}
	return Printable(s)
}

// Printable replaces whatever a terminal would obey and not show.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return unicode.ReplacementChar
	}, s)
}
