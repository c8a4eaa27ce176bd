package cluster

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
)

// Trainer is the name of the peer's process.
const Trainer = "trainer"

// Peer is a copy of Kubeflow Trainer that lies outside this repository.
type Peer struct {
	// Binary is its trainer-controller-manager.
	Binary string
	// Manifests is its manifests/base directory.
	Manifests string
}

// peerConfig keeps Trainer's shipped concurrency and lifts its client rate limit.
const peerConfig = `apiVersion: config.trainer.kubeflow.org/v1alpha1
kind: Configuration
leaderElection: {leaderElect: false}
certManagement: {enable: false}
webhook: {host: %s, port: %d}
metrics: {bindAddress: "0"}
health: {healthProbeBindAddress: "0"}
clientConnection: {qps: 100000, burst: 100000}
controller:
  groupKindConcurrency:
    TrainJob.trainer.kubeflow.org: 5
    TrainingRuntime.trainer.kubeflow.org: 1
    ClusterTrainingRuntime.trainer.kubeflow.org: 1
`

func (c *Cluster) startPeer(ctx context.Context) error {
	if !c.Running(Trainer) {
		if err := c.runPeer(ctx); err != nil {
			return err
		}
	}
	// These two of our runtimes use nothing that Trainer lacks.
	runtimes := filepath.Join(Root(), "artifacts", "runtimes")
	return c.Await(ctx, Trainer, func(ctx context.Context) error {
		return c.ApplyFiles(ctx, filepath.Join(runtimes, "torch-distributed.yaml"), filepath.Join(runtimes, "deepspeed-distributed.yaml"))
	})
}

func (c *Cluster) runPeer(ctx context.Context) error {
	binary, err := filepath.Abs(c.Peer.Binary)
	if err != nil {
		return err
	}
	crds, _ := filepath.Glob(filepath.Join(c.Peer.Manifests, "crds", "trainer.kubeflow.org_*.yaml"))
	if len(crds) == 0 {
		return fmt.Errorf("%q holds no CRDs: want Trainer's manifests/base directory", c.Peer.Manifests)
	}
	if err := c.ApplyFiles(ctx, crds...); err != nil {
		return err
	}
	user, err := c.userWithRole(ctx, Trainer, filepath.Join(c.Peer.Manifests, "rbac", "role.yaml"))
	if err != nil {
		return err
	}
	port, err := c.Port(Trainer)
	if err != nil {
		return err
	}
	if err := c.RegisterWebhooks(ctx, Trainer, filepath.Join(c.Peer.Manifests, "webhook")); err != nil {
		return err
	}
	for _, resource := range []string{"trainjobs", "trainingruntimes", "clustertrainingruntimes"} {
		if err := c.AwaitResource(ctx, v1alpha1.SchemeGroupVersion.String(), resource); err != nil {
			return err
		}
	}
	if err := c.AwaitResource(ctx, "jobset.x-k8s.io/v1alpha2", "jobsets"); err != nil {
		return err
	}
	// Trainer looks for its certificate in one place under the temporary directory.
	temp, config := c.Path("trainer-tmp"), c.Path("config", "trainer.yaml")
	for _, file := range []string{c.Loopback().CertFile, c.Loopback().KeyFile} {
		pem, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if err := writeFile(filepath.Join(temp, "k8s-webhook-server", "serving-certs", filepath.Base(file)), pem); err != nil {
			return err
		}
	}
	if err := writeFile(config, fmt.Appendf(nil, peerConfig, loopback, port)); err != nil {
		return err
	}
	return c.Run(Process{Name: Trainer, Path: binary, Env: []string{"TMPDIR=" + temp},
		Args: []string{"--kubeconfig=" + user.Kubeconfig, "--config=" + config}})
}
