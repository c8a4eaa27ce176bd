// Package validation holds the rules that accept or refuse the objects of the
// trainer.kubeflow.org API, and those rules of JobSets, Jobs and Pods that a
// job or runtime can break. It works on the internal types and does no I/O.
package validation

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	// maxFindings keeps the answer to a request with thousands of faults small.
	maxFindings = 100
	// maxEcho is how much of a refused value an error repeats.
	maxEcho = 100
	// maxNameLength exceeds every name format, and spares their patterns longer input.
	maxNameLength = 1024
)

// checker collects what the rules find.
type checker struct {
	errs     field.ErrorList
	warnings []string
	// template is set for a runtime's template, which jobs may still complete.
	template bool
}

func (c *checker) add(errs ...*field.Error) {
	for _, err := range errs {
		if len(c.errs) == maxFindings {
			return
		}
		if value, ok := err.BadValue.(string); ok {
			err.BadValue = clip(value)
		}
		c.errs = append(c.errs, err)
	}
}

func clip(value string) string {
	if len(value) <= maxEcho {
		return value
	}
	return strings.ToValidUTF8(value[:maxEcho], "") + "..."
}

func (c *checker) warn(path *field.Path, text string) {
	if len(c.warnings) < maxFindings {
		c.warnings = append(c.warnings, path.String()+": "+text)
	}
}

// incomplete reports something missing that a job could add to a template.
func (c *checker) incomplete(err *field.Error) {
	if !c.template {
		c.add(err)
		return
	}
	c.warn(field.NewPath(err.Field), err.Detail+"; jobs that do not mend this are refused")
}

// dependingOn marks what check finds with one of the origins that blame knows.
func (c *checker) dependingOn(origin string, check func()) {
	before := len(c.errs)
	check()
	for _, err := range c.errs[before:] {
		err.Origin = origin
	}
}

func (c *checker) invalid(path *field.Path, value any, detail string) {
	c.add(field.Invalid(path, value, detail))
}

func (c *checker) forbidden(path *field.Path, detail string) {
	c.add(field.Forbidden(path, detail))
}

// required reports whether value is set.
func (c *checker) required(path *field.Path, value string) bool {
	if value == "" {
		c.add(field.Required(path, ""))
	}
	return value != ""
}

// format applies one of apimachinery's string rules.
func (c *checker) format(path *field.Path, value string, rule func(string) []string) {
	if len(value) > maxNameLength {
		value = value[:maxNameLength]
	}
	for _, problem := range rule(value) {
		c.invalid(path, value, problem)
	}
}

func (c *checker) requiredFormat(path *field.Path, value string, rule func(string) []string) {
	if c.required(path, value) {
		c.format(path, value, rule)
	}
}

func (c *checker) optionalFormat(path *field.Path, value string, rule func(string) []string) {
	if value != "" {
		c.format(path, value, rule)
	}
}

// maxLength counts characters, as a schema does, and reports whether value fits.
func (c *checker) maxLength(path *field.Path, value string, limit int) bool {
	if len(value) > limit && utf8.RuneCountInString(value) > limit {
		c.add(field.TooLongCharacters(path, value, limit))
		return false
	}
	return true
}

func (c *checker) maxItems(path *field.Path, count, limit int) {
	if count > limit {
		c.add(field.TooMany(path, count, limit))
	}
}

// exactlyOne checks a union, given its members' names and whether each is set.
func (c *checker) exactlyOne(path *field.Path, members string, set ...bool) {
	switch count(set...) {
	case 0:
		c.add(field.Required(path, "must set one of "+members))
	case 1:
	default:
		c.forbidden(path, "may set only one of "+members)
	}
}

func count(conditions ...bool) int {
	n := 0
	for _, condition := range conditions {
		if condition {
			n++
		}
	}
	return n
}

type integer interface{ ~int | ~int32 | ~int64 }

func atLeast[T integer](c *checker, path *field.Path, value *T, least T) {
	if value != nil && *value < least {
		c.invalid(path, int64(*value), fmt.Sprintf("must be greater than or equal to %d", least))
	}
}

func between[T integer](c *checker, path *field.Path, value *T, least, most T) {
	if value != nil && (*value < least || *value > most) {
		c.invalid(path, int64(*value), fmt.Sprintf("must be between %d and %d, inclusive", least, most))
	}
}

// oneOf checks an enum. List the empty string if the field has a default.
func oneOf[T ~string](c *checker, path *field.Path, value *T, allowed ...T) {
	if value != nil && !slices.Contains(allowed, *value) {
		named := slices.DeleteFunc(slices.Clone(allowed), func(v T) bool { return v == "" })
		c.add(field.NotSupported(path, string(*value), named))
	}
}

// uniqueKeys checks a list that server-side apply merges by key, and returns the keys.
func uniqueKeys[T any](c *checker, path *field.Path, items []T, keyField string, key func(*T) string) sets.Set[string] {
	if len(items) == 0 {
		return nil
	}
	seen := make(sets.Set[string], len(items))
	for i := range items {
		k := key(&items[i])
		if seen.Has(k) {
			itemPath := path.Index(i)
			if keyField != "" {
				itemPath = itemPath.Child(keyField)
			}
			c.add(field.Duplicate(itemPath, k))
		}
		seen.Insert(k)
	}
	return seen
}

func itself(s *string) string { return *s }

// choices lists the names that a reference could have used.
func choices(names sets.Set[string]) string {
	const most = 10
	switch {
	case len(names) == 0:
		return "there is none"
	case len(names) > most:
		return fmt.Sprintf("there are %d", len(names))
	}
	return clip(strings.Join(sets.List(names), ", "))
}

// Without returns errs less one match for each of known. It matches on what is
// wrong and on the last part of the path, since the same fault keeps neither
// its index when a list changes nor its prefix once it is rendered.
func Without(errs, known field.ErrorList) field.ErrorList {
	fault := func(err *field.Error) string {
		return err.Field[strings.LastIndexByte(err.Field, '.')+1:] + err.ErrorBody()
	}
	remaining := map[string]int{}
	for _, err := range known {
		remaining[fault(err)]++
	}
	return slices.DeleteFunc(slices.Clone(errs), func(err *field.Error) bool {
		key := fault(err)
		remaining[key]--
		return remaining[key] >= 0
	})
}
