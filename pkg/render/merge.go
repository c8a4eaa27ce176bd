package render

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Nothing here writes to its arguments, but a result may share memory with them.

func mergeMaps[M ~map[K]V, K comparable, V any](base, patch M) M {
	if len(patch) == 0 {
		return base
	}
	merged := make(M, len(base)+len(patch))
	maps.Copy(merged, base)
	maps.Copy(merged, patch)
	return merged
}

// mergeByKey combines entries that share a key where they stand, and appends the rest.
func mergeByKey[T any](base, patch []T, key func(*T) string, combine func(base, patch T) T) []T {
	if len(patch) == 0 {
		return base
	}
	merged := append(make([]T, 0, len(base)+len(patch)), base...)
	position := positionsByKey(merged, key)
	for i := range patch {
		if at, found := position[key(&patch[i])]; found {
			merged[at] = combine(merged[at], patch[i])
		} else {
			position[key(&patch[i])] = len(merged)
			merged = append(merged, patch[i])
		}
	}
	return merged
}

// patchByKey is mergeByKey for lists that a patch cannot add to.
func patchByKey[T, P any](base []T, patches []P, key func(*T) string, target func(*P) string, apply func(*T, *P)) []T {
	if len(patches) == 0 {
		return base
	}
	patched := slices.Clone(base)
	position := positionsByKey(patched, key)
	for i := range patches {
		if at, found := position[target(&patches[i])]; found {
			apply(&patched[at], &patches[i])
		}
	}
	return patched
}

func positionsByKey[T any](entries []T, key func(*T) string) map[string]int {
	position := make(map[string]int, len(entries))
	for i := range entries {
		position[key(&entries[i])] = i
	}
	return position
}

func replaceEntry[T any](_, patch T) T { return patch }

func envKey(v *corev1.EnvVar) string                      { return v.Name }
func volumeKey(v *corev1.Volume) string                   { return v.Name }
func mountKey(m *corev1.VolumeMount) string               { return m.MountPath }
func pullSecretKey(s *corev1.LocalObjectReference) string { return s.Name }
func gateKey(g *corev1.PodSchedulingGate) string          { return g.Name }
func podClaimKey(c *corev1.PodResourceClaim) string       { return c.Name }
func claimKey(c *corev1.ResourceClaim) string             { return c.Name }

// mergeFields lays every field that patch sets over base, at any depth. Lists
// are replaced whole. Walking the type keeps this right for the fields that
// Kubernetes adds to volumes and security contexts with each release.
func mergeFields[T any](base, patch T) T {
	overlay(reflect.ValueOf(&base).Elem(), reflect.ValueOf(&patch).Elem())
	return base
}

func overlay(base, patch reflect.Value) {
	switch kind := patch.Kind(); {
	case patch.IsZero(), kind == reflect.Slice && patch.Len() == 0:
	case base.IsZero():
		base.Set(patch)
	case kind == reflect.Map:
		merged := reflect.MakeMap(base.Type())
		for _, from := range []reflect.Value{base, patch} {
			for key, value := range from.Seq2() {
				merged.SetMapIndex(key, value)
			}
		}
		base.Set(merged)
	case kind == reflect.Pointer && mergeable(base.Elem(), patch.Elem()):
		merged := reflect.New(base.Type().Elem())
		merged.Elem().Set(base.Elem())
		overlay(merged.Elem(), patch.Elem())
		base.Set(merged)
	case mergeable(base, patch):
		for i := range patch.NumField() {
			overlay(base.Field(i), patch.Field(i))
		}
	default:
		base.Set(patch)
	}
}

// mergeable is false for what is one value on the wire, and for a union whose
// patch chooses another member: a mixture of the two would be invalid.
func mergeable(base, patch reflect.Value) bool {
	switch patch.Type() {
	case reflect.TypeFor[corev1.SeccompProfile](), reflect.TypeFor[corev1.AppArmorProfile]():
		return base.FieldByName("Type").Equal(patch.FieldByName("Type"))
	case reflect.TypeFor[corev1.VolumeSource](), reflect.TypeFor[corev1.EnvVarSource]():
		for i := range patch.NumField() {
			if base.Field(i).IsZero() && !patch.Field(i).IsZero() {
				return false
			}
		}
	}
	return patch.Kind() == reflect.Struct && !reflect.PointerTo(patch.Type()).Implements(reflect.TypeFor[json.Marshaler]())
}
