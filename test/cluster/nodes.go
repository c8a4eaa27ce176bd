package cluster

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Pod annotations that say how a simulated pod ends.
const (
	// ExitCodeAnnotation ends a running pod: 0 succeeds and any other code fails.
	ExitCodeAnnotation = "local-cluster/exit-code"
	// ReasonAnnotation is why its containers ended, such as OOMKilled.
	ReasonAnnotation = "local-cluster/reason"
	// RunForAnnotation delays the end by a duration, such as 10s.
	RunForAnnotation = "local-cluster/run-for"
)

const (
	nodeCount      = 4
	defaultLogText = "This pod is simulated: no container runs."
)

var nodeCapacity = corev1.ResourceList{
	corev1.ResourceCPU:              resource.MustParse("4096"),
	corev1.ResourceMemory:           resource.MustParse("32Ti"),
	corev1.ResourceEphemeralStorage: resource.MustParse("100Ti"),
	corev1.ResourcePods:             resource.MustParse("2500"),
	"nvidia.com/gpu":                resource.MustParse("512"),
	"amd.com/gpu":                   resource.MustParse("512"),
}

//go:embed pod-end.yaml
var podEndStage []byte

const defaultLogConfig = `---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: ClusterLogs
metadata: {name: default}
spec:
  logs: [{logsFile: %q}]
`

func (c *Cluster) startNodes(ctx context.Context) error {
	if !c.Running(Kwok) {
		if err := c.runKwok(ctx); err != nil {
			return err
		}
	}
	nodes := c.Kube.CoreV1().Nodes()
	for i := range nodeCount {
		name := fmt.Sprint("node-", i)
		_, err := nodes.Create(ctx, &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
				corev1.LabelHostname: name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64",
			}},
			Status: corev1.NodeStatus{Capacity: nodeCapacity, Allocatable: nodeCapacity},
		}, metav1.CreateOptions{})
		if err != nil && !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
	return c.Await(ctx, Kwok, func(ctx context.Context) error {
		list, err := nodes.List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, node := range list.Items {
			if node.Status.Phase != corev1.NodeRunning {
				err = fmt.Errorf("%s is not running", node.Name)
			}
		}
		return errors.Join(err, c.listening(Kwok))
	})
}

func (c *Cluster) runKwok(ctx context.Context) error {
	source, err := ToolSource(ctx, Kwok, "sigs.k8s.io/kwok")
	if err != nil {
		return err
	}
	// Logs objects give single pods a log of their own.
	if err := c.ApplyFiles(ctx, filepath.Join(source, "kustomize/crd/bases/kwok.x-k8s.io_logs.yaml")); err != nil {
		return err
	}
	if err := c.AwaitResource(ctx, "kwok.x-k8s.io/v1alpha1", "logs"); err != nil {
		return err
	}
	config, defaultLog := c.Path("config", "kwok.yaml"), c.Path("pod-logs", "default")
	user, err := c.User(Kwok, "system:masters")
	err = errors.Join(err,
		writeFile(defaultLog, logLine(defaultLogText)),
		writeFile(config, fmt.Appendf(nil, "%s"+defaultLogConfig, podEndStage, defaultLog)))
	if err != nil {
		return err
	}
	stages := filepath.Join(source, "kustomize", "stage")
	podReady := c.Path("config", "kwok-pod-ready.json")
	if err := delayStage(filepath.Join(stages, "pod/fast/pod-ready.yaml"), podReady, c.PodStartup); err != nil {
		return err
	}
	return c.Run(Process{Name: Kwok, Path: binPath(Kwok), Env: []string{"KWOK_WORKDIR=" + c.Path("config", Kwok)}, Args: []string{
		"--kubeconfig=" + user.Kubeconfig,
		"--manage-all-nodes",
		"--node-ip=" + loopback,
		// Pods' addresses are only labels, but EndpointSlices refuse loopback ones.
		"--cidr=198.18.0.0/15",
		fmt.Sprint("--node-port=", c.port(Kwok)),
		"--server-address=" + c.address(Kwok),
		"--tls-cert-file=" + c.Loopback().CertFile,
		"--tls-private-key-file=" + c.Loopback().KeyFile,
		"--enable-crds=Logs",
		"--config=" + filepath.Join(stages, "node/fast/node-initialize.yaml"),
		"--config=" + podReady,
		"--config=" + filepath.Join(stages, "pod/fast/pod-delete.yaml"),
		"--config=" + config,
		"--v=WARN",
	}})
}

func delayStage(from, to string, delay time.Duration) error {
	stages, err := ReadManifests(from)
	if err != nil {
		return err
	}
	if err := unstructured.SetNestedField(stages[0].Object, delay.Milliseconds(), "spec", "delay", "durationMilliseconds"); err != nil {
		return err
	}
	delayed, err := stages[0].MarshalJSON()
	if err != nil {
		return err
	}
	return writeFile(to, delayed)
}

// logLine spells a line of output as a container runtime stores it.
func logLine(text string) []byte {
	return fmt.Appendf(nil, "%s stdout F %s\n", time.Now().UTC().Format(time.RFC3339Nano), text)
}
