package cluster

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	rbacapply "k8s.io/client-go/applyconfigurations/rbac/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	jobsetclient "sigs.k8s.io/jobset/client-go/clientset/versioned"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/generated/clientset/versioned"
)

// Client reaches the host as one user, with no rate limit.
type Client struct {
	Kubeconfig string
	Config     *rest.Config
	Kube       kubernetes.Interface
	Dynamic    dynamic.Interface
	JobSets    jobsetclient.Interface
	Trainer    versioned.Interface

	cacheDir string
}

// Command returns kubectl, with our plugin on its PATH and none of the caller's preferences.
func (k *Client) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, binPath("kubectl"), args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+k.Kubeconfig, "KUBECACHEDIR="+k.cacheDir, "KUBERC=off",
		"PATH="+binPath("")+string(filepath.ListSeparator)+os.Getenv("PATH"))
	return cmd
}

// User returns a client for a user who has no rights until some are granted.
func (c *Cluster) User(name string, groups ...string) (*Client, error) {
	return c.certificateClient(c.userKubeconfig(name), name, groups...)
}

// WithToken returns a client that presents a bearer token. The name is for its kubeconfig file.
func (c *Cluster) WithToken(name, token string) (*Client, error) {
	return c.newClient(c.userKubeconfig(name), &clientcmdapi.AuthInfo{Token: token})
}

// ServiceAccount returns a client with a token of an existing ServiceAccount.
func (c *Cluster) ServiceAccount(ctx context.Context, namespace, name string) (*Client, error) {
	const lifetime = 365 * 24 * time.Hour
	token, err := c.Kube.CoreV1().ServiceAccounts(namespace).CreateToken(ctx, name, &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(lifetime.Seconds()))},
	}, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}
	return c.WithToken(namespace+"."+name, token.Status.Token)
}

// Grant binds a user to a ClusterRole in a namespace, or everywhere if that is empty.
func (c *Cluster) Grant(ctx context.Context, user, clusterRole, namespace string) error {
	name := user + ":" + clusterRole
	subject := rbacapply.Subject().WithAPIGroup(rbacv1.GroupName).WithKind(rbacv1.UserKind).WithName(user)
	role := rbacapply.RoleRef().WithAPIGroup(rbacv1.GroupName).WithKind("ClusterRole").WithName(clusterRole)
	var err error
	if namespace == "" {
		binding := rbacapply.ClusterRoleBinding(name).WithSubjects(subject).WithRoleRef(role)
		_, err = c.Kube.RbacV1().ClusterRoleBindings().Apply(ctx, binding, forceApply)
	} else {
		binding := rbacapply.RoleBinding(name, namespace).WithSubjects(subject).WithRoleRef(role)
		_, err = c.Kube.RbacV1().RoleBindings(namespace).Apply(ctx, binding, forceApply)
	}
	return err
}

func (c *Cluster) userKubeconfig(name string) string { return c.Path("users", name+".kubeconfig") }

func (c *Cluster) certificateClient(kubeconfig, user string, groups ...string) (*Client, error) {
	certPEM, keyPEM, err := c.ca.issue(leaf(user, groups...))
	if err != nil {
		return nil, err
	}
	return c.newClient(kubeconfig, &clientcmdapi.AuthInfo{ClientCertificateData: certPEM, ClientKeyData: keyPEM})
}

func (c *Cluster) newClient(path string, user *clientcmdapi.AuthInfo) (*Client, error) {
	const name = "local"
	kubeconfig := clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: c.url(Host), CertificateAuthorityData: c.CABundle()}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: user},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}
	text, err := clientcmd.Write(kubeconfig)
	if err != nil {
		return nil, err
	}
	if err := writeFile(path, text); err != nil {
		return nil, err
	}
	config, err := clientcmd.RESTConfigFromKubeConfig(text)
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	return &Client{
		Kubeconfig: path,
		Config:     config,
		Kube:       kubernetes.NewForConfigOrDie(config),
		Dynamic:    dynamic.NewForConfigOrDie(config),
		JobSets:    jobsetclient.NewForConfigOrDie(config),
		Trainer:    versioned.NewForConfigOrDie(config),
		cacheDir:   c.Path("kubectl-cache"),
	}, nil
}
