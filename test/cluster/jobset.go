package cluster

import (
	"context"
	"fmt"
	"path/filepath"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
)

const jobSetConfig = `apiVersion: config.jobset.x-k8s.io/v1alpha1
kind: Configuration
leaderElection: {leaderElect: false}
internalCertManagement: {enable: false}
webhook: {host: %s, port: %d, certDir: %q}
metrics: {bindAddress: "0"}
health: {healthProbeBindAddress: "0"}
`

func (c *Cluster) startJobSet(ctx context.Context) error {
	if !c.Running(JobSet) {
		if err := c.runJobSet(ctx); err != nil {
			return err
		}
	}
	return c.Await(ctx, JobSet, func(ctx context.Context) error {
		// Only the mutating webhook gives a JobSet a success policy.
		probe := &jobsetv1alpha2.JobSet{ObjectMeta: metav1.ObjectMeta{GenerateName: "probe-"}}
		probe, err := c.JobSets.JobsetV1alpha2().JobSets(metav1.NamespaceSystem).Create(ctx, probe,
			metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if err == nil && probe.Spec.SuccessPolicy == nil {
			return fmt.Errorf("the host does not call the webhooks of %s yet", JobSet)
		}
		return err
	})
}

func (c *Cluster) runJobSet(ctx context.Context) error {
	source, err := ToolSource(ctx, JobSet, "sigs.k8s.io/jobset")
	if err != nil {
		return err
	}
	components := filepath.Join(source, "config", "components")
	if err := c.ApplyFiles(ctx, filepath.Join(components, "crd", "bases", "jobset.x-k8s.io_jobsets.yaml")); err != nil {
		return err
	}
	user, err := c.userWithRole(ctx, JobSet, filepath.Join(components, "rbac", "role.yaml"))
	if err != nil {
		return err
	}
	if err := c.RegisterWebhooks(ctx, JobSet, filepath.Join(components, "webhook")); err != nil {
		return err
	}
	if err := c.AwaitResource(ctx, jobsetv1alpha2.GroupVersion.String(), "jobsets"); err != nil {
		return err
	}
	config := c.Path("config", "jobset.yaml")
	if err := writeFile(config, fmt.Appendf(nil, jobSetConfig, loopback, c.port(JobSet), c.Loopback().Dir())); err != nil {
		return err
	}
	return c.Run(Process{Name: JobSet, Path: binPath(JobSet), Args: []string{
		"--kubeconfig=" + user.Kubeconfig, "--config=" + config, "--zap-log-level=error",
	}})
}
