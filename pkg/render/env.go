package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func numberVar(name string, value int64) corev1.EnvVar {
	return corev1.EnvVar{Name: name, Value: strconv.FormatInt(value, 10)}
}

// indexVar holds the pod's index in its Job.
func indexVar(name string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{
		FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.annotations['" + batchv1.JobCompletionIndexAnnotation + "']"},
	}}
}

// setEnv gives the container copies of the variables, in place of any it has by those names.
func setEnv(c *corev1.Container, env ...corev1.EnvVar) {
	copies := make([]corev1.EnvVar, len(env))
	for i := range env {
		env[i].DeepCopyInto(&copies[i])
	}
	c.Env = mergeEnv(c.Env, copies, replaceEntry)
}

// reserve refuses a job that sets one of a framework's variables itself.
func (d *draft) reserve(framework string, env []corev1.EnvVar) {
	for i, own := range d.trainer.Env {
		if slices.ContainsFunc(env, func(v corev1.EnvVar) bool { return v.Name == own.Name }) {
			d.refuse(field.Invalid(trainerField.Child("env").Index(i).Child("name"), own.Name,
				fmt.Sprintf("is reserved: the server sets it for %s; remove it, and size the job with numNodes and numProcPerNode", framework)))
		}
	}
}

// mergeEnv merges by name, and then moves each variable ahead of those that
// refer to it, because the kubelet expands $(NAME) only from earlier entries.
// A list that refers forward to its own entry was written so, and stays so.
func mergeEnv(base, patch []corev1.EnvVar, combine func(base, patch corev1.EnvVar) corev1.EnvVar) []corev1.EnvVar {
	merged := mergeByKey(base, patch, envKey, combine)
	if len(patch) == 0 || !slices.ContainsFunc(merged, func(v corev1.EnvVar) bool { return strings.Contains(v.Value, "$(") }) {
		return merged
	}
	position, inPatch := positionsByKey(merged, envKey), positionsByKey(patch, envKey)
	writtenForward := func(from, to string) bool {
		i, fromPatch := inPatch[from]
		j, toPatch := inPatch[to]
		if fromPatch || toPatch {
			return fromPatch && toPatch && i < j
		}
		return position[from] < position[to]
	}

	ordered := make([]corev1.EnvVar, 0, len(merged))
	seen := make([]bool, len(merged))
	var place func(i int)
	place = func(i int) {
		if seen[i] {
			return
		}
		seen[i] = true
		for _, name := range references(merged[i].Value) {
			if at, defined := position[name]; defined && !writtenForward(merged[i].Name, name) {
				place(at)
			}
		}
		ordered = append(ordered, merged[i])
	}
	for i := range merged {
		place(i)
	}
	return ordered
}

// references lists each NAME of $(NAME) in value, where $$ is a plain dollar sign.
func references(value string) []string {
	var names []string
	for {
		_, rest, found := strings.Cut(value, "$")
		if !found || rest == "" {
			return names
		}
		value = rest[1:]
		if rest[0] == '(' {
			name, after, closed := strings.Cut(value, ")")
			if !closed {
				return names
			}
			names, value = append(names, name), after
		}
	}
}
