package cli

import (
	"context"
	"encoding/json"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	batchv1client "k8s.io/client-go/kubernetes/typed/batch/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/v1alpha1"
	trainerclient "github.com/trainjob-apiserver/trainjob-apiserver/pkg/generated/clientset/versioned/typed/trainer/v1alpha1"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/version"
)

var errNoCluster = errors.New("no cluster is configured: set KUBECONFIG or pass --kubeconfig")

// cluster reaches one namespace with the caller's credentials.
type cluster struct {
	namespace string
	trainer   trainerclient.TrainerV1alpha1Interface
	core      corev1client.CoreV1Interface
	batch     batchv1client.BatchV1Interface
	// dynamic serves JobSets and Kueue's Workloads.
	dynamic dynamic.Interface
}

// namespace returns the namespace to work in, and whether a flag named it.
func (p *plugin) namespace() (string, bool, error) {
	namespace, explicit, err := p.config.ToRawKubeConfigLoader().Namespace()
	if clientcmd.IsEmptyConfig(err) {
		return metav1.NamespaceDefault, false, nil
	}
	return namespace, explicit, err
}

// connect makes no request.
func (p *plugin) connect() (*cluster, error) {
	config, err := p.restConfig()
	if err != nil {
		return nil, err
	}
	c := &cluster{}
	if c.namespace, _, err = p.namespace(); err != nil {
		return nil, err
	}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	// A thousand pods decode several times faster from protobuf.
	builtIn := rest.CopyConfig(config)
	builtIn.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON

	var errs [4]error
	c.trainer, errs[0] = trainerclient.NewForConfigAndClient(config, httpClient)
	c.core, errs[1] = corev1client.NewForConfigAndClient(builtIn, httpClient)
	c.batch, errs[2] = batchv1client.NewForConfigAndClient(builtIn, httpClient)
	c.dynamic, errs[3] = dynamic.NewForConfigAndClient(config, httpClient)
	return c, errors.Join(errs[:]...)
}

func (p *plugin) restConfig() (*rest.Config, error) {
	config, err := p.config.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	kubeconfig, err := p.config.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return nil, err
	}
	// With nothing configured the library guesses a local port, which belongs
	// to whatever happens to run there.
	if config.Host == clientcmd.ClusterDefaults.Server && *p.config.APIServer == "" && kubeconfig.CurrentContext == "" && *p.config.Context == "" {
		return nil, errNoCluster
	}
	config.QPS = -1
	config.UserAgent = "kubectl-trainjob/" + version.Get()
	config.WarningHandler = rest.NewWarningWriter(p.errOut, rest.WarningWriterOptions{Deduplicate: true})
	return config, nil
}

func (c *cluster) jobs() trainerclient.TrainJobInterface {
	return c.trainer.TrainJobs(c.namespace)
}

// job fetches the job that a command-line argument names.
func (c *cluster) job(ctx context.Context, arg string) (*v1alpha1.TrainJob, error) {
	name, err := jobName(arg)
	if err != nil {
		return nil, err
	}
	return c.jobs().Get(ctx, name, metav1.GetOptions{})
}

// pinnedRuntime fetches the copy of its runtime that a job runs on.
func (c *cluster) pinnedRuntime(ctx context.Context, job string) (*v1alpha1.TrainingRuntime, error) {
	result := c.trainer.RESTClient().Get().Namespace(c.namespace).Resource("trainjobs").Name(job).SubResource("runtime").Do(ctx)
	if err := result.Error(); err != nil {
		return nil, err
	}
	// The answer is of either kind, and the two have the same fields.
	body, _ := result.Raw()
	pinned := &v1alpha1.TrainingRuntime{}
	return pinned, json.Unmarshal(body, pinned)
}

func internalJob(served *v1alpha1.TrainJob) (*trainer.TrainJob, error) {
	job := &trainer.TrainJob{}
	return job, install.Scheme.Convert(served, job, nil)
}

func finished(job *trainer.TrainJob) bool {
	return job.Status.FinalCondition() != nil
}
