package cluster

import (
	"context"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Kueue names the process that StartKueue starts.
const Kueue = "kueue"

const kueueVersion = "v1beta2"

// Kueue keeps managing its certificates, because without that it insists on a
// path under /etc. It never gets to replace ours: it writes only to this Secret.
const kueueNamespace = `
apiVersion: v1
kind: Namespace
metadata: {name: kueue-system}
---
apiVersion: v1
kind: Secret
metadata: {name: kueue-webhook-server-cert, namespace: kueue-system}
`

const kueueConfig = `apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
namespace: kueue-system
leaderElection: {leaderElect: false}
webhook: {host: %s, port: %d, certDir: %q}
metrics: {bindAddress: "0"}
health: {healthProbeBindAddress: "0"}
featureGates: {VisibilityOnDemand: false}
clientConnection: {qps: 500, burst: 500}
waitForPodsReady: {timeout: 10m}
integrations:
  frameworks: [batch/job, jobset.x-k8s.io/jobset, trainer.kubeflow.org/trainjob]
`

// kueueWebhooks are those of Kueue's own kinds and of the integrations above.
var kueueWebhooks = []string{
	"mclusterqueue.kb.io", "mresourceflavor.kb.io", "mworkload.kb.io", "mjob.kb.io", "mjobset.kb.io", "mtrainjob.kb.io",
	"vclusterqueue.kb.io", "vresourceflavor.kb.io", "vworkload.kb.io", "vjob.kb.io", "vjobset.kb.io", "vtrainjob.kb.io",
}

const kueueProbe = `{"apiVersion": "kueue.x-k8s.io/v1beta2", "kind": "ResourceFlavor", "metadata": {"generateName": "probe-"}}`

// StartKueue adds the real Kueue, with waitForPodsReady on, to a cluster that
// already serves TrainJobs. It does nothing new if Kueue is running.
func (c *Cluster) StartKueue(ctx context.Context) error {
	if !c.Running(Kueue) {
		if err := c.runKueue(ctx); err != nil {
			return err
		}
	}
	probe := &unstructured.Unstructured{}
	if err := probe.UnmarshalJSON([]byte(kueueProbe)); err != nil {
		return err
	}
	return c.Await(ctx, Kueue, func(ctx context.Context) error {
		// Only the mutating webhook gives a flavor a finalizer.
		flavor, err := c.resourceOf(probe).Create(ctx, probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if err == nil && len(flavor.GetFinalizers()) == 0 {
			return fmt.Errorf("the host does not call the webhooks of %s yet", Kueue)
		}
		return err
	})
}

func (c *Cluster) runKueue(ctx context.Context) error {
	program, err := Tool(ctx, Kueue)
	if err != nil {
		return err
	}
	port, err := c.Port(Kueue)
	if err != nil {
		return err
	}
	source, err := ToolSource(ctx, Kueue, "sigs.k8s.io/kueue")
	if err != nil {
		return err
	}
	components := filepath.Join(source, "config", "components")
	if err := c.installKueue(ctx, components); err != nil {
		return err
	}
	// Its own role shows that nothing here needs more than a real Kueue has.
	user, err := c.userWithRole(ctx, Kueue, filepath.Join(components, "rbac", "role.yaml"))
	if err != nil {
		return err
	}
	if err := c.Grant(ctx, Kueue, "cluster-admin", "kueue-system"); err != nil {
		return err
	}
	config := c.Path("config", "kueue.yaml")
	if err := writeFile(config, fmt.Appendf(nil, kueueConfig, loopback, port, c.Loopback().Dir())); err != nil {
		return err
	}
	return c.Run(Process{Name: Kueue, Path: program, Args: []string{"--kubeconfig=" + user.Kubeconfig, "--config=" + config}})
}

func (c *Cluster) installKueue(ctx context.Context, components string) error {
	files, err := filepath.Glob(filepath.Join(components, "crd", "bases", "*.yaml"))
	if err != nil {
		return err
	}
	crds, err := ReadManifests(files...)
	if err != nil {
		return err
	}
	for _, crd := range crds {
		spec, _ := crd.Object["spec"].(map[string]any)
		versions, _ := spec["versions"].([]any)
		// With one version, the conversion webhook that Kueue waits for is never called.
		spec["versions"] = slices.DeleteFunc(versions, func(item any) bool {
			version, _ := item.(map[string]any)
			return version["name"] != kueueVersion
		})
		spec["conversion"] = map[string]any{"strategy": "Webhook", "webhook": map[string]any{
			"conversionReviewVersions": []any{"v1"},
			"clientConfig":             map[string]any{"url": c.url(Kueue) + "/convert", "caBundle": base64.StdEncoding.EncodeToString(c.CABundle())},
		}}
	}
	namespace, err := Decode([]byte(kueueNamespace))
	if err != nil {
		return err
	}
	if err := c.ApplyObjects(ctx, append(crds, namespace...)...); err != nil {
		return err
	}
	for _, crd := range crds {
		plural, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "plural")
		if err := c.AwaitResource(ctx, "kueue.x-k8s.io/"+kueueVersion, plural); err != nil {
			return err
		}
	}
	return c.RegisterWebhooks(ctx, Kueue, filepath.Join(components, "webhook"), kueueWebhooks...)
}
