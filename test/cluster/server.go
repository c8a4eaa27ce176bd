package cluster

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha2"
)

// SystemNamespace is where the shipped manifests put trainjob-apiserver.
const SystemNamespace = "kubeflow-system"

var (
	servedVersions = []schema.GroupVersion{v1alpha1.SchemeGroupVersion, v1alpha2.SchemeGroupVersion}
	apiServices    = schema.GroupVersionResource{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}
)

// StoreDir returns the data directory of trainjob-apiserver.
func (c *Cluster) StoreDir() string { return c.Path("store") }

func (c *Cluster) startServer(ctx context.Context) error {
	if !c.Running(Server) {
		objects, err := ReadManifests(filepath.Join(Root(), "artifacts", "install.yaml"))
		if err != nil {
			return err
		}
		if err := c.Install(ctx, objects); err != nil {
			return err
		}
		process, err := c.ServerProcess(ctx, Server, c.ServerArgs...)
		if err != nil {
			return err
		}
		if err := c.Run(process); err != nil {
			return err
		}
	}
	if err := c.AwaitServer(ctx, Server); err != nil {
		return err
	}
	return c.awaitRuntimes(ctx)
}

// Install applies our install manifest for a server that runs outside the
// cluster: without its pod and volume, and with the host sent to Port(Server).
func (c *Cluster) Install(ctx context.Context, objects []*unstructured.Unstructured) error {
	for _, object := range objects {
		object = object.DeepCopy()
		switch object.GetKind() {
		case "Deployment", "PersistentVolumeClaim":
			continue
		case "Service":
			// Endpoints may not hold a loopback address, but an external name may.
			object.Object["spec"] = map[string]any{"type": "ExternalName", "externalName": loopback}
		case "APIService":
			if err := unstructured.SetNestedField(object.Object, int64(c.port(Server)), "spec", "service", "port"); err != nil {
				return err
			}
		}
		if err := c.ApplyObjects(ctx, object); err != nil {
			return err
		}
	}
	return nil
}

// ServerProcess describes a trainjob-apiserver that runs under the shipped
// ServiceAccount and listens on Port(name). The args follow the default flags.
func (c *Cluster) ServerProcess(ctx context.Context, name string, args ...string) (Process, error) {
	path, err := Tool(ctx, Server)
	if err != nil {
		return Process{}, err
	}
	port, err := c.Port(name)
	if err != nil {
		return Process{}, err
	}
	account, err := c.ServiceAccount(ctx, SystemNamespace, Server)
	if err != nil {
		return Process{}, err
	}
	return Process{Name: name, Path: path, Args: slices.Concat([]string{
		"--kubeconfig=" + account.Kubeconfig,
		"--namespace=" + SystemNamespace,
		"--data-dir=" + c.StoreDir(),
		"--bind-address=" + loopback,
		fmt.Sprint("--secure-port=", port),
		"--progress-url=" + c.url(Host),
	}, args)}, nil
}

// AwaitServer waits until the host serves our API in full from Port(Server).
// It gives up at once if the named process exits.
func (c *Cluster) AwaitServer(ctx context.Context, name string) error {
	var nudged time.Time
	return c.Await(ctx, name, func(ctx context.Context) error {
		if err := c.listening(Server); err != nil {
			return err
		}
		err := c.servesAPI(ctx)
		if err != nil && time.Since(nudged) > 2*time.Second {
			nudged = time.Now()
			return errors.Join(err, c.nudgeHost(ctx))
		}
		return err
	})
}

func (c *Cluster) servesAPI(ctx context.Context) error {
	for _, version := range servedVersions {
		for _, resource := range []string{"trainjobs", "trainingruntimes", "clustertrainingruntimes"} {
			if _, err := c.Dynamic.Resource(version.WithResource(resource)).List(ctx, metav1.ListOptions{Limit: 1}); err != nil {
				return err
			}
		}
	}
	schemas, err := c.Kube.Discovery().OpenAPIV3().Paths()
	if err != nil {
		return err
	}
	for _, version := range servedVersions {
		if err := c.discovers(version.String(), "trainjobs"); err != nil {
			return err
		}
		if schemas["apis/"+version.String()] == nil {
			return fmt.Errorf("the host has no schema for %s", version)
		}
	}
	return nil
}

// nudgeHost makes the host look at our server now. In a real cluster a change
// of endpoints does that; here the host would back off for up to a minute.
func (c *Cluster) nudgeHost(ctx context.Context) error {
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{"local-cluster/nudged":%q}}}`, time.Now().Format(time.RFC3339))
	for _, version := range servedVersions {
		name := version.Version + "." + version.Group
		if _, err := c.Dynamic.Resource(apiServices).Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
			return err
		}
	}
	return nil
}

// awaitRuntimes waits for the shipped runtimes, which the server installs just
// after it turns ready. Its record tells one that is late from one that a user deleted.
func (c *Cluster) awaitRuntimes(ctx context.Context) error {
	if slices.Contains(c.ServerArgs, "--install-runtimes=false") {
		return nil
	}
	configMaps := c.Kube.CoreV1().ConfigMaps(SystemNamespace)
	return c.Await(ctx, Server, func(ctx context.Context) error {
		store, storeErr := configMaps.Get(ctx, Server+"-store", metav1.GetOptions{})
		installed, installedErr := configMaps.Get(ctx, Server+"-runtimes", metav1.GetOptions{})
		files, filesErr := filepath.Glob(filepath.Join(Root(), "artifacts", "runtimes", "*.yaml"))
		if err := errors.Join(storeErr, installedErr, filesErr); err != nil {
			return err
		}
		for _, file := range files {
			if name := strings.TrimSuffix(filepath.Base(file), ".yaml"); installed.Data[name] != store.Data["id"] {
				return fmt.Errorf("runtime %s is not installed yet", name)
			}
		}
		return nil
	})
}
