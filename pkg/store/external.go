package store

import (
	"context"
	"time"

	"go.etcd.io/etcd/client/pkg/v3/logutil"
	"go.etcd.io/etcd/client/pkg/v3/transport"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/feature"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/klog/v2"
)

func dial(to storagebackend.TransportConfig) (*clientv3.Client, error) {
	logger, err := logutil.CreateDefaultZapLogger(zap.ErrorLevel)
	if err != nil {
		return nil, err
	}
	config := clientv3.Config{
		Endpoints: to.ServerList,
		Logger:    logger.Named("etcd-client"),
		// Leave a member that went silent well before the leader's lease runs out.
		DialKeepAliveTime:    10 * time.Second,
		DialKeepAliveTimeout: 3 * time.Second,
	}
	if to.CertFile != "" || to.KeyFile != "" || to.TrustedCAFile != "" {
		files := transport.TLSInfo{CertFile: to.CertFile, KeyFile: to.KeyFile, TrustedCAFile: to.TrustedCAFile}
		if config.TLS, err = files.ClientConfig(); err != nil {
			return nil, err
		}
	}
	return clientv3.New(config)
}

// members lets the library ask each member for its version. The in-process
// client has no endpoints, but answers to any name.
type members struct{ *clientv3.Client }

func (m members) Endpoints() []string {
	if endpoints := m.Client.Endpoints(); len(endpoints) > 0 {
		return endpoints
	}
	return []string{"embedded"}
}

// checkVersion tells the watch cache whether it may serve consistent reads.
func (s *Store) checkVersion(ctx context.Context) {
	checker := feature.DefaultFeatureSupportChecker
	checker.CheckClient(s.client.Ctx(), members{s.client}, storage.RequestWatchProgress)
	err := wait.PollUntilContextTimeout(ctx, time.Millisecond, 2*time.Second, true, func(context.Context) (bool, error) {
		return checker.Supports(storage.RequestWatchProgress), nil
	})
	if err != nil {
		klog.InfoS("etcd has not reported version 3.4.31, 3.5.13 or later; until it is upgraded, lists bypass the watch cache and are slow", "store", s)
	}
}
