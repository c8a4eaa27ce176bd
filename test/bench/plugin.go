package main

import (
	"context"
	"fmt"
	"os"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// startJob runs job 0 of a new batch, and returns once its pods are running.
func (r *run) startJob(ctx context.Context, nodes int) (*batch, []corev1.Pod, error) {
	j := torchJob()
	j.nodes, j.running = nodes, true
	b, err := r.newBatch(ctx, j)
	if err != nil {
		return nil, nil, err
	}
	if err := b.create(ctx, 0); err != nil {
		return nil, nil, err
	}
	var pods []corev1.Pod
	err = r.cluster.Await(ctx, cluster.Kwok, func(ctx context.Context) error {
		if err := r.settle(ctx); err != nil {
			return err
		}
		list, err := r.user.Kube.CoreV1().Pods(b.namespace).List(ctx, metav1.ListOptions{FieldSelector: "status.phase=Running"})
		if err != nil {
			return err
		}
		if pods = list.Items; len(pods) != nodes {
			return fmt.Errorf("%d of %d pods are running", len(pods), nodes)
		}
		return nil
	})
	return b, pods, err
}

func (r *run) plugin(ctx context.Context) error {
	b, _, err := r.startJob(ctx, r.nodes)
	if err != nil {
		return err
	}
	file := r.cluster.Path("job.json")
	if err := os.WriteFile(file, b.body(1), 0o600); err != nil {
		return err
	}
	for _, command := range [][2]string{{"status", jobName(0)}, {"logs", jobName(0)}, {"render", "--filename=" + file}} {
		label := fmt.Sprintf("`kubectl trainjob %s`, %d nodes", command[0], r.nodes)
		err := r.recordTime(ctx, label, r.rounds, func(ctx context.Context, _ int) error {
			cmd := r.user.Command(ctx, "trainjob", command[0], command[1], "--namespace="+b.namespace)
			cmd.Stderr = os.Stderr
			return cmd.Run()
		})
		if err != nil {
			return fmt.Errorf("%s: %w", label, err)
		}
	}
	return nil
}
