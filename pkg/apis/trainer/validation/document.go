package validation

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"
)

// Older Kubeflow Trainer releases took words such as "auto" in both places.
const (
	jobProcessesField     = "spec.trainer.numProcPerNode"
	runtimeProcessesField = "spec.mlPolicy.torch.numProcPerNode"
)

var (
	// asLenientAsDecoding keeps a document that will be decoded from going unchecked.
	asLenientAsDecoding = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	pointerEscapes      = strings.NewReplacer("~1", "/", "~0", "~")
	// longExponent is one whose digits the parser, or a comparison, would take minutes to write out.
	longExponent = regexp.MustCompile(`[eE][-+]?\d{4}`)
)

// ValidateDocument checks a manifest or patch for an object like target before
// it is decoded: decoding names no field for a bad quantity, stops at the first
// value of a wrong type, and may drop a retired field unseen. Bad syntax and
// unknown fields are left to it.
func ValidateDocument(document []byte, target runtime.Object) field.ErrorList {
	if !jsontext.Value(document).IsValid(asLenientAsDecoding...) {
		var err error
		if document, err = yaml.YAMLToJSON(document); err != nil {
			return nil
		}
	}
	var c checker
	switch root := (slot{kind: reflect.TypeOf(target).Elem()}); jsontext.Value(document).Kind() {
	case '{':
		c.documentValue(root, readerOf(document))
	case '[':
		c.jsonPatch(root, document)
	}
	return c.errs
}

// readerOf is for valid JSON, so no read can fail.
func readerOf(document []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(document), asLenientAsDecoding...)
}

func (c *checker) jsonPatch(root slot, document []byte) {
	var operations []struct {
		Path  string          `json:"path"`
		Value json.RawMessage `json:"value"`
	}
	if utiljson.Unmarshal(document, &operations) != nil {
		return
	}
	for _, operation := range operations {
		target := root
		for _, key := range strings.Split(operation.Path, "/")[1:] {
			if target.kind == nil {
				target = slot{}
				break
			}
			target = target.child(pointerEscapes.Replace(key))
		}
		if len(operation.Value) > 0 {
			c.documentValue(target, readerOf(operation.Value))
		}
	}
}

// A slot is a place in a document, with the type that it is decoded into, if any.
type slot struct {
	path *field.Path
	kind reflect.Type
}

func (s slot) child(key string) (child slot) {
	switch s.kind.Kind() {
	case reflect.Struct:
		child = slot{s.path.Child(key), jsonFieldsOf(s.kind)[key]}
	case reflect.Map, reflect.Slice:
		child = slot{s.path.Key(clip(key)), s.kind.Elem()}
	}
	if child.kind != nil && child.kind.Kind() == reflect.Pointer {
		child.kind = child.kind.Elem()
	}
	return child
}

var jsonFields sync.Map

func jsonFieldsOf(kind reflect.Type) map[string]reflect.Type {
	if known, ok := jsonFields.Load(kind); ok {
		return known.(map[string]reflect.Type)
	}
	fields := map[string]reflect.Type{}
	for member := range kind.Fields() {
		if name, _, _ := strings.Cut(member.Tag.Get("json"), ","); name != "" {
			fields[name] = member.Type
		} else if member.Anonymous {
			maps.Copy(fields, jsonFieldsOf(member.Type))
		}
	}
	jsonFields.Store(kind, fields)
	return fields
}

// documentValue reads the next value, and all within it.
func (c *checker) documentValue(s slot, in *jsontext.Decoder) {
	switch found := in.PeekKind(); {
	case found == 'n':
		_ = in.SkipValue()
	case s.kind == nil:
		if s.path.String() == runtimeProcessesField {
			c.forbidden(s.path, "unknown field: remove it, and set the integer "+jobProcessesField+
				" on the TrainJob if one process for each GPU or CPU is not what you want")
		}
		_ = in.SkipValue()
	case s.kind == reflect.TypeFor[resource.Quantity]():
		c.quantity(s.path, textOf(in))
	case reflect.PointerTo(s.kind).Implements(reflect.TypeFor[json.Unmarshaler]()):
		_ = in.SkipValue()
	case found == '{' && (s.kind.Kind() == reflect.Struct || s.kind.Kind() == reflect.Map),
		found == '[' && s.kind.Kind() == reflect.Slice:
		_, _ = in.ReadToken()
		for i := 0; in.PeekKind() != '}' && in.PeekKind() != ']'; i++ {
			key := strconv.Itoa(i)
			if found == '{' {
				key = textOf(in)
			}
			c.documentValue(s.child(key), in)
		}
		_, _ = in.ReadToken()
	case found == '"' && s.kind.Kind() == reflect.String, (found == 't' || found == 'f') && s.kind.Kind() == reflect.Bool:
		_ = in.SkipValue()
	default:
		c.scalar(s, found, textOf(in))
	}
}

// textOf reads a value: a string without its quotes, anything else as written.
func textOf(in *jsontext.Decoder) string {
	if in.PeekKind() == '"' {
		token, _ := in.ReadToken()
		return token.String()
	}
	value, _ := in.ReadValue()
	return string(value)
}

// scalar checks a number, or explains a value that is of the wrong type.
func (c *checker) scalar(s slot, found jsontext.Kind, text string) {
	var want string
	switch s.kind.Kind() {
	case reflect.Struct, reflect.Map:
		want = "an object"
	case reflect.Slice:
		want = "a list"
	case reflect.String:
		want = "a string; put a number, true or false in quotes"
	case reflect.Bool:
		want = "true or false, without quotes"
	case reflect.Int32, reflect.Int64:
		// An apply takes 2.0 for 2.
		number, _ := strconv.ParseFloat(text, 64)
		_, err := strconv.ParseInt(text, 10, s.kind.Bits())
		switch largest := int64(math.MaxInt64) >> (64 - s.kind.Bits()); {
		case found != '0' || number != math.Trunc(number):
			want = "an integer, without quotes"
		case err != nil && math.Abs(number) >= float64(largest):
			want = fmt.Sprintf("an integer within ±%d", largest)
		default:
			return
		}
	default:
		return
	}
	if found == '"' && s.path.String() == jobProcessesField {
		want += "; leave it out to get one process for each GPU or CPU"
	}
	var value any = text
	if found != '"' && len(text) <= maxEcho {
		value = json.RawMessage(text)
	}
	c.add(field.TypeInvalid(s.path, value, "must be "+want))
}

func (c *checker) quantity(path *field.Path, text string) {
	text = strings.TrimSpace(text)
	// A strategic merge patch has directives among its keys.
	if (text == "replace" || text == "delete") && strings.HasSuffix(path.String(), "[$patch]") {
		return
	}
	if len(text) > maxNameLength || longExponent.MatchString(text) {
		c.invalid(path, text, fmt.Sprintf("must have at most %d characters, and an exponent of at most 3 digits", maxNameLength))
	} else if _, err := resource.ParseQuantity(text); err != nil {
		c.invalid(path, text, "must be a quantity such as 2, 500m or 4Gi, whose suffix is one of n, u, m, k, M, G, T, P, E, Ki, Mi, Gi, Ti, Pi or Ei")
	}
}
