package apiserver

import (
	"context"
	"os"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/klog/v2"
)

// A dead leader is replaced within the lease and two jittered retries: about 12 seconds.
const (
	leaseDuration = 8 * time.Second
	renewDeadline = 6 * time.Second
	retryPeriod   = time.Second
)

// whileElected runs work whenever this replica holds the lease, until ctx ends
// or work fails. A replica that loses the lease keeps serving and stands again.
func whileElected(ctx context.Context, client kubernetes.Interface, namespace string, work func(context.Context) error) error {
	hostname, err := os.Hostname()
	if err != nil {
		return err
	}
	lock := &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: namespace, Name: serverName},
		Client:     client.CoordinationV1(),
		LockConfig: resourcelock.ResourceLockConfig{Identity: hostname + "_" + string(uuid.NewUUID())},
	}
	klog.InfoS("Standing for election", "identity", lock.Identity())
	for ctx.Err() == nil {
		if err := serveTerm(ctx, lock, work); err != nil {
			return err
		}
	}
	return nil
}

func serveTerm(ctx context.Context, lock resourcelock.Interface, work func(context.Context) error) error {
	elected := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Name:          serverName,
		Lock:          lock,
		LeaseDuration: leaseDuration,
		RenewDeadline: renewDeadline,
		RetryPeriod:   retryPeriod,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(term context.Context) { elected <- term },
			OnStoppedLeading: func() {},
		},
	})
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	campaignOver := make(chan struct{})
	go func() {
		defer close(campaignOver)
		elector.Run(ctx)
	}()
	select {
	case <-ctx.Done():
	case term := <-elected:
		if err = work(term); term.Err() != nil {
			err = nil
		}
	}
	stop()
	<-campaignOver
	release(context.WithoutCancel(ctx), lock)
	return err
}

// release saves a successor the wait for the lease to run out, which is also
// all that a failure here costs. The library's ReleaseOnCancel would let the
// successor start before our work has stopped.
func release(ctx context.Context, lock resourcelock.Interface) {
	ctx, cancel := context.WithTimeout(ctx, renewDeadline)
	defer cancel()
	if record, _, err := lock.Get(ctx); err == nil && record.HolderIdentity == lock.Identity() {
		record.HolderIdentity = ""
		_ = lock.Update(ctx, *record)
	}
}
