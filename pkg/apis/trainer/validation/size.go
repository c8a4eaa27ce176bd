package validation

import (
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
)

const (
	// maxStoredBytes is etcd's default limit of 1.5 MiB, less room for status
	// and the rest of the metadata.
	maxStoredBytes = 1536<<10 - 96<<10
	// queueRoom is kept free in a new job for the placement that a queue patches in later.
	queueRoom = 32 << 10

	// The bytes that managedFields spend around a field's name and a list item's key.
	fieldOverhead = len(`"f:":{},`)
	itemOverhead  = len(`"k:{\"mountPath\":\"\"}":{".":{}},`)
)

// ValidateTrainJobSize refuses a job that the store could not hold.
func ValidateTrainJobSize(job *trainer.TrainJob, isNew bool) field.ErrorList {
	return validateSize(largestPart(job), "the job", sizeLimit(isNew), job.Labels, job.Annotations, &job.Spec)
}

func sizeLimit(isNew bool) int {
	if isNew {
		return maxStoredBytes - queueRoom
	}
	return maxStoredBytes
}

// largestPart names the field to shrink: the trainer's text if that is most of the limit.
func largestPart(job *trainer.TrainJob) *field.Path {
	t := orZero(job.Spec.Trainer)
	var command, args, env int
	for _, s := range t.Command {
		command += len(s)
	}
	for _, s := range t.Args {
		args += len(s)
	}
	for _, variable := range t.Env {
		env += len(variable.Value)
	}
	switch largest := max(command, args, env); {
	case command+args+env < maxStoredBytes/8:
		return specPath
	case largest == command:
		return trainerPath.Child("command")
	case largest == args:
		return trainerPath.Child("args")
	}
	return trainerPath.Child("env")
}

// validateSize estimates what parts take as JSON together with their managedFields.
func validateSize(path *field.Path, what string, limit int, parts ...any) field.ErrorList {
	data, err := json.Marshal(parts)
	if err != nil {
		return field.ErrorList{field.InternalError(path, err)}
	}
	size := len(data)
	// No object has managedFields of four times its own size.
	if size > limit/5 && size <= limit {
		var tree any
		if err := json.Unmarshal(data, &tree); err != nil {
			return field.ErrorList{field.InternalError(path, err)}
		}
		size += managedFieldsSize(tree)
	}
	if size <= limit {
		return nil
	}
	return field.ErrorList{{Type: field.ErrorTypeTooLong, Field: path.String(), Detail: fmt.Sprintf(
		"%s is too large to store: it may take at most %d bytes as JSON, managedFields included; move data into a ConfigMap, a volume or the image", what, limit)}}
}

// managedFieldsSize is an upper bound: it takes every list for one that merges by key.
func managedFieldsSize(node any) int {
	size := 0
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			if object, ok := item.(map[string]any); ok {
				name, _ := object["name"].(string)
				mountPath, _ := object["mountPath"].(string)
				size += itemOverhead + len(name) + len(mountPath)
			}
			size += managedFieldsSize(item)
		}
	case map[string]any:
		for key, value := range node {
			size += fieldOverhead + len(key) + managedFieldsSize(value)
		}
	}
	return size
}
