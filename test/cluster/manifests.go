package cluster

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
)

const fieldManager = "local-cluster"

var forceApply = metav1.ApplyOptions{FieldManager: fieldManager, Force: true}

// Decode splits a manifest into its objects.
func Decode(manifest []byte) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(manifest))
	for {
		var object *unstructured.Unstructured
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if object != nil {
			objects = append(objects, object)
		}
	}
}

// ReadManifests returns the objects in some files.
func ReadManifests(paths ...string) ([]*unstructured.Unstructured, error) {
	var all []*unstructured.Unstructured
	for _, path := range paths {
		manifest, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		objects, err := Decode(manifest)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		all = append(all, objects...)
	}
	return all, nil
}

// ApplyObjects applies objects server-side, in order. A namespaced one must name its namespace.
func (k *Client) ApplyObjects(ctx context.Context, objects ...*unstructured.Unstructured) error {
	for _, object := range objects {
		if _, err := k.resourceOf(object).Apply(ctx, object.GetName(), object, forceApply); err != nil {
			return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

// ApplyFiles applies the objects in some files.
func (k *Client) ApplyFiles(ctx context.Context, paths ...string) error {
	objects, err := ReadManifests(paths...)
	if err != nil {
		return err
	}
	return k.ApplyObjects(ctx, objects...)
}

func (k *Client) resourceOf(object *unstructured.Unstructured) dynamic.ResourceInterface {
	resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	return k.Dynamic.Resource(resource).Namespace(object.GetNamespace())
}

// AwaitResource waits until the host's discovery lists a resource.
func (c *Cluster) AwaitResource(ctx context.Context, groupVersion, resource string) error {
	return c.Await(ctx, Host, func(context.Context) error { return c.discovers(groupVersion, resource) })
}

// discovers reads the aggregated discovery document, as kubectl and the garbage collector do.
func (c *Cluster) discovers(groupVersion, resource string) error {
	_, lists, err := c.Kube.Discovery().ServerGroupsAndResources()
	for _, list := range lists {
		for _, found := range list.APIResources {
			if list.GroupVersion == groupVersion && found.Name == resource {
				return nil
			}
		}
	}
	return errors.Join(fmt.Errorf("discovery lacks %s in %s", resource, groupVersion), err)
}

// RegisterWebhooks registers the webhook configurations of a kustomization,
// aimed at the port of the named process and with that name after their own,
// since Kueue would overwrite the CA under its usual names.
// If only names any webhooks, the others are left out.
func (c *Cluster) RegisterWebhooks(ctx context.Context, name, kustomization string, only ...string) error {
	manifest, err := output(c.Command(ctx, "kustomize", kustomization))
	if err != nil {
		return err
	}
	objects, err := Decode(manifest)
	if err != nil {
		return err
	}
	for _, object := range objects {
		webhooks, ok := object.Object["webhooks"].([]any)
		if !ok {
			continue
		}
		webhooks = slices.DeleteFunc(webhooks, func(item any) bool {
			webhook, _ := item.(map[string]any)
			webhookName, _ := webhook["name"].(string)
			return len(only) > 0 && !slices.Contains(only, webhookName)
		})
		object.Object["webhooks"] = webhooks
		for _, item := range webhooks {
			webhook, _ := item.(map[string]any)
			path, _, _ := unstructured.NestedString(webhook, "clientConfig", "service", "path")
			webhook["clientConfig"] = map[string]any{
				"url":      c.url(name) + path,
				"caBundle": base64.StdEncoding.EncodeToString(c.CABundle()),
			}
		}
		object.SetName(object.GetName() + "-" + name)
		if err := c.ApplyObjects(ctx, object); err != nil {
			return err
		}
	}
	return nil
}

// userWithRole returns a user named name who holds the ClusterRole in a manifest file.
func (c *Cluster) userWithRole(ctx context.Context, name, roleFile string) (*Client, error) {
	objects, err := ReadManifests(roleFile)
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		if object.GetKind() == "ClusterRole" {
			object.SetName(name)
			if err := c.ApplyObjects(ctx, object); err != nil {
				return nil, err
			}
		}
	}
	if err := c.Grant(ctx, name, name, ""); err != nil {
		return nil, err
	}
	return c.User(name)
}
