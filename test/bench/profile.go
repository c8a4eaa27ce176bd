package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// serverClient reaches our server as the administrator, without the host in between.
func (r *run) serverClient(ctx context.Context) (rest.Interface, error) {
	secret, err := r.cluster.Kube.CoreV1().Secrets(cluster.SystemNamespace).Get(ctx, cluster.Server+"-tls", metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	port, err := r.cluster.Port(cluster.Server)
	if err != nil {
		return nil, err
	}
	config := rest.CopyConfig(r.cluster.Config)
	config.Host = fmt.Sprint("https://127.0.0.1:", port)
	config.ServerName = cluster.Server + "." + cluster.SystemNamespace + ".svc"
	config.CAData = secret.Data["ca.crt"]
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return client.CoreV1().RESTClient(), nil
}

// profile records our server's CPU while work runs, and its heap afterwards.
// A CPU profile's length is fixed in advance, so it takes short ones, which pprof adds up.
func (r *run) profile(ctx context.Context, name string, work func() error) error {
	server, err := r.serverClient(ctx)
	if err != nil {
		return err
	}
	dir := filepath.Join(r.profileDir, name)
	if err := errors.Join(os.RemoveAll(dir+".cpu"), os.MkdirAll(dir+".cpu", 0o755)); err != nil {
		return err
	}
	save := func(request *rest.Request, file string) error {
		data, err := request.DoRaw(ctx)
		if err != nil {
			return err
		}
		return os.WriteFile(file, data, 0o644)
	}
	working, done := context.WithCancel(ctx)
	var sampler sync.WaitGroup
	sampler.Go(func() {
		for i := 0; working.Err() == nil; i++ {
			if err := save(server.Get().AbsPath("/debug/pprof/profile").Param("seconds", "3"), fmt.Sprintf("%s.cpu/%03d", dir, i)); err != nil {
				log.Print("    a gap in the CPU profile: ", err)
				_ = sleep(working, time.Second)
			}
		}
	})
	err = work()
	done()
	sampler.Wait()
	log.Printf("    go tool pprof %s.cpu/* or %[1]s.heap", dir)
	return errors.Join(err, save(server.Get().AbsPath("/debug/pprof/heap").Param("gc", "1"), dir+".heap"))
}
