// Command localcluster is what make up, make down and make demo run. It keeps
// the cluster's state in .cluster, and its processes outlive it.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"time"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// testTools are fetched ahead of the tests, where the wait can be shown.
var testTools = []string{
	cluster.Host, cluster.ControllerManager, cluster.Scheduler, "kubectl", "helm",
	cluster.Etcd, cluster.JobSet, cluster.Kwok, "kueue", cluster.Server, cluster.Plugin,
}

// podStartup lets a person, or a script, see a job Pending before it runs.
const podStartup = 5 * time.Second

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	commands := map[string]func(context.Context, *cluster.Cluster) error{"up": up, "down": down, "demo": demo}
	opts := cluster.Options{Dir: filepath.Join(cluster.Root(), ".cluster"), Detach: true, Progress: os.Stdout, PodStartup: podStartup}
	switch {
	case len(args) == 3 && args[0] == "up":
		// Trainer takes our place, as something to migrate from.
		opts.NoServer, opts.Peer = true, &cluster.Peer{Binary: args[1], Manifests: args[2]}
	case len(args) == 1 && args[0] == "tools":
		return cluster.FetchTools(ctx, os.Stdout, testTools...)
	case len(args) > 1 && args[0] == "tools":
		return cluster.FetchTools(ctx, os.Stdout, args[1:]...)
	case len(args) != 1 || commands[args[0]] == nil:
		return errors.New("usage: localcluster up [TRAINER_BINARY TRAINER_MANIFESTS] | down | demo | tools [NAME...]")
	}
	unlock, err := cluster.Lock(filepath.Join(opts.Dir, "lock"))
	if err != nil {
		return err
	}
	defer unlock()
	c, err := cluster.New(opts)
	if err != nil {
		return err
	}
	return commands[args[0]](ctx, c)
}

func up(ctx context.Context, c *cluster.Cluster) error {
	if err := c.Up(ctx); err != nil {
		return err
	}
	explain()
	return nil
}

func explain() {
	fmt.Print(`
The cluster is up. Its nodes are simulated: no container runs. To use it:

  export KUBECONFIG=$PWD/.cluster/kubeconfig PATH=$PWD/bin:$PATH
  kubectl get training

To stop it: make down
`)
}

func down(_ context.Context, c *cluster.Cluster) error {
	if err := c.Down(); err != nil {
		return err
	}
	fmt.Println("The cluster is stopped. Its objects are kept in .cluster; remove that to start afresh.")
	return nil
}
