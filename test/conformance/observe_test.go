package conformance

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

//go:embed functions.jq
var jqFunctions string

// tree is decoded JSON, which is what jq and the expectations work on.
type tree = map[string]any

// observed says where each key of an observation comes from, and whether it holds all objects by name or just one.
var observed = []struct {
	key, resource string
	byName        bool
}{
	{"job", "trainjobs.v1alpha1.trainer.kubeflow.org", false},
	{"jobset", "jobsets.v1alpha2.jobset.x-k8s.io", false},
	{"podgroup", "podgroups.v1alpha1.scheduling.x-k8s.io", false},
	{"podgroup", "podgroups.v1beta1.scheduling.volcano.sh", false},
	{"jobs", "jobs.v1.batch", true},
	{"configmaps", "configmaps.v1.", true},
	{"secrets", "secrets.v1.", true},
}

func observe(ctx context.Context, c *cluster.Cluster, namespace string) (seen tree, err error) {
	objects := tree{}
	for _, source := range observed {
		resource, _ := schema.ParseResourceArg(source.resource)
		list, err := c.Dynamic.Resource(*resource).Namespace(namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, err
		}
		if source.byName {
			all := tree{}
			for _, item := range list.Items {
				all[item.GetName()] = item.Object
			}
			objects[source.key] = all
		} else if len(list.Items) > 0 {
			objects[source.key] = list.Items[0].Object
		}
	}
	// Once through JSON, numbers have the type that jq and the expectations use.
	encoded, err := json.Marshal(objects)
	if err != nil {
		return nil, err
	}
	return seen, json.Unmarshal(encoded, &seen)
}

func compileCheck(expression string) (func(seen tree) error, error) {
	query, err := gojq.Parse(jqFunctions + "[" + expression + "] | length > 0 and all")
	if err != nil {
		return nil, err
	}
	code, err := gojq.Compile(query)
	return func(seen tree) error {
		if result, _ := code.Run(seen).Next(); result != true {
			return fmt.Errorf("%s gives %v", expression, result)
		}
		return nil
	}, err
}

// contains fails at the first place where got lacks something of want.
func contains(path string, got, want any) error {
	switch want := want.(type) {
	case tree:
		if got, ok := got.(tree); ok {
			for key, value := range want {
				if err := contains(path+"."+key, got[key], value); err != nil {
					return err
				}
			}
			return nil
		}
	case []any:
		if got, ok := got.([]any); ok {
			return containsItems(path, got, want)
		}
	}
	if !reflect.DeepEqual(got, want) {
		return fmt.Errorf("%s is %.200v, want %.200v", path, got, want)
	}
	return nil
}

// containsItems pairs items by their key where they have one, and else by position.
func containsItems(path string, got, want []any) error {
	gotKeys, wantKeys := keysOf(got), keysOf(want)
	ordered := strings.HasSuffix(path, "ontainers") || strings.HasSuffix(path, "replicatedJobs")
	unique := strings.HasSuffix(path, "env") || strings.HasSuffix(path, "volumes")
	switch {
	case wantKeys == nil && len(got) != len(want):
		return fmt.Errorf("%s is %.200v, want %.200v", path, got, want)
	case ordered && !slices.Equal(gotKeys, wantKeys):
		return fmt.Errorf("%s are %v, want %v in that order", path, gotKeys, wantKeys)
	case unique && len(slices.Compact(slices.Sorted(slices.Values(gotKeys)))) < len(gotKeys):
		return fmt.Errorf("%s has a name twice: %v", path, gotKeys)
	}
	for i, item := range want {
		at := i
		if wantKeys != nil {
			if at = slices.Index(gotKeys, wantKeys[i]); at < 0 {
				return fmt.Errorf("%s lacks %s", path, wantKeys[i])
			}
		}
		if err := contains(fmt.Sprintf("%s[%d]", path, at), got[at], item); err != nil {
			return err
		}
	}
	return nil
}

// keysOf returns nil unless every item has a key.
func keysOf(items []any) (keys []string) {
	fields := []string{"mountPath", "containerPort", "name", "type"}
	for _, item := range items {
		object, _ := item.(tree)
		at := slices.IndexFunc(fields, func(field string) bool { return object[field] != nil })
		if at < 0 {
			return nil
		}
		keys = append(keys, fmt.Sprint(object[fields[at]]))
	}
	return keys
}
