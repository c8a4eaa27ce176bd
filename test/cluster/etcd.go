package cluster

import (
	"context"
	"strings"

	"k8s.io/client-go/rest"
)

func peerPort(member string) string { return member + "-peer" }

// StartEtcd starts those members of an etcd cluster that are not running, each
// a process of its name, and returns the flags that point an API server at
// them. Clients and peers need a certificate from the cluster's CA.
func (c *Cluster) StartEtcd(ctx context.Context, members ...string) (flags []string, err error) {
	var peers, urls []string
	for _, member := range members {
		if err := c.reservePorts(member, peerPort(member)); err != nil {
			return nil, err
		}
		peers = append(peers, member+"="+c.url(peerPort(member)))
		urls = append(urls, c.url(member))
	}
	pair := c.Loopback()
	for _, member := range members {
		err := c.Run(Process{Name: member, Path: binPath(Etcd), Args: []string{
			"--name=" + member,
			"--data-dir=" + c.EtcdDir(member),
			"--listen-client-urls=" + c.url(member),
			"--advertise-client-urls=" + c.url(member),
			"--listen-peer-urls=" + c.url(peerPort(member)),
			"--initial-advertise-peer-urls=" + c.url(peerPort(member)),
			"--initial-cluster=" + strings.Join(peers, ","),
			"--cert-file=" + pair.CertFile, "--key-file=" + pair.KeyFile,
			"--client-cert-auth", "--trusted-ca-file=" + c.CAFile(),
			"--peer-cert-file=" + pair.CertFile, "--peer-key-file=" + pair.KeyFile,
			"--peer-client-cert-auth", "--peer-trusted-ca-file=" + c.CAFile(),
			"--quota-backend-bytes=8589934592",
			"--log-level=warn",
		}})
		if err != nil {
			return nil, err
		}
	}
	client, err := rest.HTTPClientFor(&rest.Config{TLSClientConfig: rest.TLSClientConfig{
		CAFile: c.CAFile(), CertFile: pair.CertFile, KeyFile: pair.KeyFile,
	}})
	if err != nil {
		return nil, err
	}
	defer client.CloseIdleConnections()
	for _, member := range members {
		err := c.Await(ctx, member, func(ctx context.Context) error {
			_, err := download(ctx, client, c.url(member)+"/readyz")
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return []string{
		"--etcd-servers=" + strings.Join(urls, ","),
		"--etcd-cafile=" + c.CAFile(), "--etcd-certfile=" + pair.CertFile, "--etcd-keyfile=" + pair.KeyFile,
	}, nil
}

// EtcdDir returns the data directory of an etcd member.
func (c *Cluster) EtcdDir(member string) string { return c.Path(member + "-data") }
