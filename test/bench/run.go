package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

const userName = "bench"

// userRole stands in for a real grant: a user in system:masters would skip authorization.
const userRole = `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: bench}
rules:
- {apiGroups: [trainer.kubeflow.org, jobset.x-k8s.io], resources: ["*"], verbs: ["*"]}
- {apiGroups: ["", batch], resources: [pods, pods/log, jobs, events], verbs: [get, list, watch]}
`

// run is one side on one fresh cluster.
type run struct {
	*config
	side    side
	cluster *cluster.Cluster
	user    *cluster.Client
	results *table
}

func measure(ctx context.Context, cfg *config, results *table, side side, plan ...scenario) (err error) {
	opts := cluster.Options{NoServer: side != ours}
	if side == peer {
		opts.Peer = &cfg.peer
	}
	c, err := cluster.NewTemporary(opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Discard(err != nil && ctx.Err() == nil)) }()
	r := &run{config: cfg, side: side, cluster: c, results: results}
	// Auditing costs the host a little, so it is off wherever sides are compared.
	if plan[0].alone {
		if err := r.auditServerWrites(); err != nil {
			return err
		}
	}
	if err := r.start(ctx); err != nil {
		return fmt.Errorf("starting %s: %w", side, err)
	}
	for _, s := range plan {
		log.Print("  ", s.name)
		if err := r.play(ctx, s); err != nil {
			return fmt.Errorf("%s on %s: %w", s.name, side, err)
		}
	}
	return nil
}

func (r *run) start(ctx context.Context) error {
	if err := cluster.FetchTools(ctx, os.Stderr, cluster.Etcd, cluster.JobSet, cluster.Kwok, cluster.Server); err != nil {
		return err
	}
	if err := r.cluster.Up(ctx); err != nil {
		return err
	}
	role, err := cluster.Decode([]byte(userRole))
	if err != nil {
		return err
	}
	if err := errors.Join(r.cluster.ApplyObjects(ctx, role...), r.cluster.Grant(ctx, userName, role[0].GetName(), "")); err != nil {
		return err
	}
	if r.user, err = r.cluster.User(userName); err != nil {
		return err
	}
	if err := r.cluster.Await(ctx, cluster.Host, func(ctx context.Context) error { return r.user.MayCreateJobs(ctx, "") }); err != nil {
		return err
	}
	// First requests pay for connections, caches and compiled schemas.
	const warmUpJobs = 20
	_, err = r.submit(ctx, torchJob(), warmUpJobs)
	return err
}

func (r *run) play(ctx context.Context, s scenario) error {
	if err := r.settle(ctx); err != nil {
		return err
	}
	if r.profileDir == "" || r.side != ours {
		return s.measure(r, ctx)
	}
	return r.profile(ctx, s.name, func() error { return s.measure(r, ctx) })
}

func (r *run) newNamespace(ctx context.Context) (string, error) {
	namespace, err := r.cluster.Kube.CoreV1().Namespaces().Create(ctx,
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "bench-"}}, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	return namespace.Name, r.cluster.Await(ctx, cluster.ControllerManager, func(ctx context.Context) error {
		return r.cluster.AdmitsPods(ctx, namespace.Name)
	})
}

func (r *run) record(label string, unit unit, value float64) {
	log.Printf("    %s: %s", label, format(value, unit.suffix))
	r.results.add(label, unit, r.side, value)
}
