package validation

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// longExponent is one whose digits the parser, or a comparison, would take minutes to write out.
var longExponent = regexp.MustCompile(`[eE][-+]?\d{4}`)

// ValidateQuantities checks the quantities in a manifest or patch for an object
// like target. It goes before decoding, whose errors do not name their field,
// and leaves every other fault to that.
func ValidateQuantities(document []byte, target runtime.Object) field.ErrorList {
	data, err := yaml.ToJSON(document)
	if err != nil {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var tree any
	if decoder.Decode(&tree) != nil {
		return nil
	}
	var c checker
	if operations, isJSONPatch := tree.([]any); isJSONPatch {
		for _, operation := range operations {
			c.quantities(nil, asMergePatch(operation), reflect.TypeOf(target))
		}
	} else {
		c.quantities(nil, tree, reflect.TypeOf(target))
	}
	return c.errs
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// asMergePatch nests the value of a JSON patch's operation under its path. An index becomes a key.
func asMergePatch(operation any) any {
	members, _ := operation.(map[string]any)
	pointer, _ := members["path"].(string)
	node, keys := members["value"], strings.Split(pointer, "/")
	for i := len(keys) - 1; i > 0; i-- {
		node = map[string]any{pointerEscapes.Replace(keys[i]): node}
	}
	return node
}

// quantities walks a document along the type that it will be decoded into.
func (c *checker) quantities(path *field.Path, node any, t reflect.Type) {
	members, _ := node.(map[string]any)
	switch {
	case node == nil:
	case t == reflect.TypeFor[resource.Quantity]():
		c.quantity(path, strings.TrimSpace(fmt.Sprint(node)))
	case t.Kind() == reflect.Pointer:
		c.quantities(path, node, t.Elem())
	case t.Kind() == reflect.Struct:
		for member := range t.Fields() {
			name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
			if name == "" && member.Anonymous {
				c.quantities(path, node, member.Type)
			} else if value, set := members[name]; set {
				c.quantities(path.Child(name), value, member.Type)
			}
		}
	case t.Kind() == reflect.Map, t.Kind() == reflect.Slice:
		items, _ := node.([]any)
		for i, item := range items {
			c.quantities(path.Key(strconv.Itoa(i)), item, t.Elem())
		}
		for _, key := range sortedKeys(members) {
			// A strategic merge patch has directives among its keys.
			if directive := key == "$patch" && (members[key] == "replace" || members[key] == "delete"); !directive {
				c.quantities(path.Key(clip(key)), members[key], t.Elem())
			}
		}
	}
}

func (c *checker) quantity(path *field.Path, text string) {
	if len(text) > maxNameLength || longExponent.MatchString(text) {
		c.invalid(path, text, fmt.Sprintf("must have at most %d characters, and an exponent of at most 3 digits", maxNameLength))
	} else if _, err := resource.ParseQuantity(text); err != nil {
		c.invalid(path, text, "must be a quantity such as 2, 500m or 4Gi, whose suffix is one of n, u, m, k, M, G, T, P, E, Ki, Mi, Gi, Ti, Pi or Ei")
	}
}
