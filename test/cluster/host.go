package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// componentArgs are the flags that the controller manager and the scheduler
// share. Their default client rates would take minutes over a large job.
func componentArgs(user *Client) []string {
	return []string{
		"--kubeconfig=" + user.Kubeconfig,
		"--secure-port=0", "--leader-elect=false",
		"--kube-api-qps=500", "--kube-api-burst=1000",
	}
}

func (c *Cluster) startHost(ctx context.Context) error {
	etcdFlags, err := c.StartEtcd(ctx, Etcd)
	if err != nil {
		return err
	}
	serving, proxy := c.Loopback(), c.keyPair(frontProxyUser)
	args := []string{
		"--bind-address=" + loopback,
		"--advertise-address=" + loopback,
		fmt.Sprint("--secure-port=", c.port(Host)),
		// Endpoints may not hold a loopback address.
		"--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=10.96.0.0/16",
		"--tls-cert-file=" + serving.CertFile,
		"--tls-private-key-file=" + serving.KeyFile,
		"--client-ca-file=" + c.CAFile(),
		"--authorization-mode=RBAC",
		"--allow-privileged",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + c.serviceAccountKeyFile(),
		"--service-account-signing-key-file=" + c.serviceAccountKeyFile(),
		"--proxy-client-cert-file=" + proxy.CertFile,
		"--proxy-client-key-file=" + proxy.KeyFile,
		"--requestheader-client-ca-file=" + c.keyPair("front-proxy-ca").CertFile,
		"--requestheader-allowed-names=" + frontProxyUser,
		"--requestheader-username-headers=X-Remote-User",
		"--requestheader-uid-headers=X-Remote-Uid",
		"--requestheader-group-headers=X-Remote-Group",
		"--requestheader-extra-headers-prefix=X-Remote-Extra-",
		"--kubelet-certificate-authority=" + c.CAFile(),
		"--kubelet-preferred-address-types=InternalIP",
		// Only the node lifecycle controller, which is off, would lift this taint.
		"--disable-admission-plugins=TaintNodesByCondition",
		// Otherwise open watches hold a shutdown for a minute.
		"--shutdown-send-retry-after",
	}
	if err := c.Run(Process{Name: Host, Path: binPath(Host), Args: slices.Concat(args, etcdFlags, c.HostArgs)}); err != nil {
		return err
	}
	return c.Await(ctx, Host, func(ctx context.Context) error {
		return c.Kube.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
}

func (c *Cluster) startControllerManager(ctx context.Context) error {
	user, err := c.User("system:" + ControllerManager)
	if err != nil {
		return err
	}
	err = c.Run(Process{Name: ControllerManager, Path: binPath(ControllerManager), Args: append(componentArgs(user),
		"--use-service-account-credentials",
		"--root-ca-file="+c.CAFile(),
		// Simulated nodes never fail. Without heartbeats the cluster is quiet
		// when idle, and no pod is evicted after a long stop.
		"--controllers=*,-node-lifecycle-controller,-serviceaccount-token-controller",
		"--flex-volume-plugin-dir="+c.Path("volume-plugins"),
	)})
	if err != nil {
		return err
	}
	return c.Await(ctx, ControllerManager, func(ctx context.Context) error {
		if err := c.AdmitsPods(ctx, metav1.NamespaceDefault); err != nil {
			return err
		}
		role, err := c.Kube.RbacV1().ClusterRoles().Get(ctx, "admin", metav1.GetOptions{})
		if err == nil && len(role.Rules) == 0 {
			return errors.New("cluster roles are not aggregated yet")
		}
		return err
	})
}

// AdmitsPods fails until a namespace has the ServiceAccount that its pods default to.
func (c *Cluster) AdmitsPods(ctx context.Context, namespace string) error {
	_, err := c.Kube.CoreV1().ServiceAccounts(namespace).Get(ctx, "default", metav1.GetOptions{})
	return err
}

func (c *Cluster) startScheduler(context.Context) error {
	user, err := c.User("system:" + Scheduler)
	if err != nil {
		return err
	}
	return c.Run(Process{Name: Scheduler, Path: binPath(Scheduler), Args: componentArgs(user)})
}
