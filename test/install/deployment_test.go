// Package install tests the chart and the released programs against a real
// host. No container runs there, so each test starts the server as a local
// process from the Deployment that it installed.
package install

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	aggregator "k8s.io/kube-aggregator/pkg/client/clientset_generated/clientset"
	jobsetv1alpha2 "sigs.k8s.io/jobset/api/jobset/v1alpha2"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

const (
	system     = cluster.SystemNamespace
	serverHost = cluster.Server + "." + system + ".svc"
)

var (
	chart       = filepath.Join(cluster.Root(), "artifacts", "chart")
	manifest    = filepath.Join(cluster.Root(), "artifacts", "install.yaml")
	apiServices = []string{"v1alpha1.trainer.kubeflow.org", "v1alpha2.trainer.kubeflow.org"}
)

// site is a cluster into which a test installs the server.
type site struct {
	*cluster.Cluster
}

func newSite(t *testing.T, opts cluster.Options) site {
	t.Helper()
	opts.NoServer = true
	return site{cluster.Start(t, opts)}
}

func tool(t *testing.T, name string) string {
	t.Helper()
	path, err := cluster.Tool(t.Context(), name)
	cluster.Must(t, err)
	return path
}

// run returns the output of a command that must succeed.
func run(t *testing.T, dir string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

func (s site) helm(t *testing.T, args ...string) error {
	t.Helper()
	args = append(args, "--kubeconfig="+s.Kubeconfig, "--namespace="+system)
	if output, err := exec.CommandContext(t.Context(), tool(t, "helm"), args...).CombinedOutput(); err != nil {
		return fmt.Errorf("helm %s: %w\n%s", args[0], err, output)
	}
	return nil
}

func (s site) helmInstall(t *testing.T, args ...string) error {
	t.Helper()
	return s.helm(t, append([]string{"install", cluster.Server, chart, "--create-namespace"}, args...)...)
}

func (s site) port(t *testing.T, name string) string {
	t.Helper()
	port, err := s.Port(name)
	cluster.Must(t, err)
	return strconv.Itoa(port)
}

func (s site) address(t *testing.T, name string) string {
	t.Helper()
	return net.JoinHostPort("127.0.0.1", s.port(t, name))
}

// route stands in for the cluster's network, sending the Service's traffic to a local port.
func (s site) route(t *testing.T) {
	t.Helper()
	s.Kubectl(t, "patch", "service", cluster.Server, "-n", system, "-p", `{"spec":{"type":"ExternalName","externalName":"127.0.0.1"}}`)
	for _, name := range apiServices {
		s.Kubectl(t, "patch", "apiservice", name, "-p", `{"spec":{"service":{"port":`+s.port(t, cluster.Server)+`}}}`)
	}
}

func (s site) deployment(t *testing.T) *appsv1.Deployment {
	t.Helper()
	deployment, err := s.Kube.AppsV1().Deployments(system).Get(t.Context(), cluster.Server, metav1.GetOptions{})
	cluster.Must(t, err)
	return deployment
}

// startPod stands in for a kubelet. It runs the binary with the Deployment's
// arguments and ServiceAccount, and with its volumes under a directory that
// lasts as long as the cluster.
func (s site) startPod(t *testing.T, name, binary string) {
	t.Helper()
	pod := s.deployment(t).Spec.Template.Spec
	args := slices.Clone(pod.Containers[0].Args)
	for _, mount := range pod.Containers[0].VolumeMounts {
		dir := s.Path("volumes", name, mount.Name)
		cluster.Must(t, os.MkdirAll(dir, 0o700))
		volume := pod.Volumes[slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })]
		for file, content := range s.filesOf(t, volume) {
			cluster.Must(t, os.WriteFile(filepath.Join(dir, file), content, 0o600))
		}
		for i := range args {
			if flag, file, ok := strings.Cut(pod.Containers[0].Args[i], "="+mount.MountPath+"/"); ok {
				args[i] = flag + "=" + filepath.Join(dir, file)
			}
		}
	}
	account, err := s.ServiceAccount(t.Context(), system, pod.ServiceAccountName)
	cluster.Must(t, err)
	args = append(args, "--kubeconfig="+account.Kubeconfig, "--bind-address=127.0.0.1", "--secure-port="+s.port(t, name))
	cluster.Must(t, s.Run(cluster.Process{Name: name, Path: binary, Args: args}))
}

func (s site) filesOf(t *testing.T, volume corev1.Volume) map[string][]byte {
	t.Helper()
	files := map[string][]byte{}
	switch {
	case volume.Secret != nil:
		secret, err := s.Kube.CoreV1().Secrets(system).Get(t.Context(), volume.Secret.SecretName, metav1.GetOptions{})
		cluster.Must(t, err)
		files = secret.Data
	case volume.ConfigMap != nil:
		configMap, err := s.Kube.CoreV1().ConfigMaps(system).Get(t.Context(), volume.ConfigMap.Name, metav1.GetOptions{})
		cluster.Must(t, err)
		for file, content := range configMap.Data {
			files[file] = []byte(content)
		}
	}
	return files
}

// awaitProbes waits until the Deployment's probes pass on the named process.
func (s site) awaitProbes(t *testing.T, name string) {
	t.Helper()
	container := s.deployment(t).Spec.Template.Spec.Containers[0]
	for _, probe := range []*corev1.Probe{container.StartupProbe, container.LivenessProbe, container.ReadinessProbe} {
		cluster.Must(t, s.Await(t.Context(), name, func(ctx context.Context) error {
			code, body, err := s.getDirectly(ctx, s.address(t, name), probe.HTTPGet.Path, &rest.Config{}, nil)
			if err == nil && code != http.StatusOK {
				return fmt.Errorf("%s: %d %s", probe.HTTPGet.Path, code, body)
			}
			return err
		}))
	}
}

// serve brings up the one replica of an installation, and waits for the runtime that it installs.
func (s site) serve(t *testing.T, binary string) {
	t.Helper()
	s.route(t)
	s.startPod(t, cluster.Server, binary)
	s.awaitProbes(t, cluster.Server)
	s.awaitAPI(t, cluster.Server)
}

func (s site) awaitAPI(t *testing.T, name string) {
	t.Helper()
	cluster.Must(t, s.AwaitServer(t.Context(), name))
	cluster.Eventually(t, func() error {
		_, err := s.Trainer.TrainerV1alpha1().ClusterTrainingRuntimes().Get(t.Context(), "torch-distributed", metav1.GetOptions{})
		return err
	})
}

// getDirectly goes around the host, on a new connection that trusts what the host trusts.
func (s site) getDirectly(ctx context.Context, address, path string, as *rest.Config, header http.Header) (code int, body string, err error) {
	service, err := aggregator.NewForConfigOrDie(s.Config).ApiregistrationV1().APIServices().Get(ctx, apiServices[0], metav1.GetOptions{})
	if err != nil {
		return 0, "", err
	}
	config := rest.CopyConfig(as)
	config.CAData, config.ServerName = service.Spec.CABundle, serverHost
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return 0, "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+address+path, nil)
	if err != nil {
		return 0, "", err
	}
	request.Header, request.Close = header, true
	response, err := client.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return response.StatusCode, string(content), err
}

func newJob(name string) *v1alpha1.TrainJob {
	job := &v1alpha1.TrainJob{ObjectMeta: metav1.ObjectMeta{Name: name}}
	job.Spec.RuntimeRef.Name = "torch-distributed"
	return job
}

func suspendedJob(name string) *v1alpha1.TrainJob {
	job := newJob(name)
	job.Spec.Suspend = new(true)
	return job
}

func create(t *testing.T, client *cluster.Client, namespace string, job *v1alpha1.TrainJob, dryRun ...string) (*v1alpha1.TrainJob, error) {
	return client.Trainer.TrainerV1alpha1().TrainJobs(namespace).Create(t.Context(), job, metav1.CreateOptions{DryRun: dryRun})
}

// submit takes a job through to its JobSet.
func (s site) submit(t *testing.T, namespace string, job *v1alpha1.TrainJob) *jobsetv1alpha2.JobSet {
	t.Helper()
	_, err := create(t, s.Client, namespace, job)
	cluster.Must(t, err)
	return s.awaitJobSet(t, namespace, job.Name)
}

func (s site) awaitJobSet(t *testing.T, namespace, name string) (jobSet *jobsetv1alpha2.JobSet) {
	t.Helper()
	cluster.Eventually(t, func() (err error) {
		jobSet, err = s.JobSets.JobsetV1alpha2().JobSets(namespace).Get(t.Context(), name, metav1.GetOptions{})
		return err
	})
	return jobSet
}

// refusal returns nil if err holds the text.
func refusal(err error, text string) error {
	if err == nil || !strings.Contains(err.Error(), text) {
		return fmt.Errorf("want an error that says %q, got: %w", text, err)
	}
	return nil
}
