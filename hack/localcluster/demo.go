package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// demoJob is an example, and the step whose pods' success completes it.
type demoJob struct {
	title, file, name, decidingStep string
}

var demoJobs = []demoJob{
	{"A Torch job on two nodes", "artifacts/examples/torch.yaml", "torch-allreduce", "node"},
	{"An MPI job: DeepSpeed, with a launcher and a worker", "artifacts/examples/deepspeed.yaml", "deepspeed-fit", "launcher"},
}

func demo(ctx context.Context, c *cluster.Cluster) error {
	if err := c.Up(ctx); err != nil {
		return err
	}
	// kubectl shows a command, then runs it, unless an earlier one failed.
	var err error
	kubectl := func(command string, args ...any) {
		if err != nil {
			return
		}
		command = fmt.Sprintf(command, args...)
		fmt.Printf("\n$ kubectl %s\n", command)
		cmd := c.Command(ctx, strings.Fields(command)...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = cluster.Root(), os.Stdout, os.Stderr
		err = cmd.Run()
	}

	kubectl("get clustertrainingruntimes")
	for _, job := range demoJobs {
		if err != nil {
			return err
		}
		fmt.Printf("\n# %s\n", job.title)
		if c.Command(ctx, "get", "trainjob", job.name).Run() == nil {
			kubectl("delete trainjob %s --cascade=foreground", job.name)
		}
		kubectl("apply -f %s", job.file)
		kubectl("wait trainjob/%s --for=jsonpath={.status.jobsStatus[-1:].ready}=1 --timeout=3m", job.name)
		kubectl("get trainjob,jobset %s", job.name)
		kubectl("trainjob status %s", job.name)
		fmt.Print("\n# No container runs on these simulated nodes, so we say how the pods end.")
		kubectl("annotate pods -l jobset.sigs.k8s.io/jobset-name=%s,jobset.sigs.k8s.io/replicatedjob-name=%s %s=0",
			job.name, job.decidingStep, cluster.ExitCodeAnnotation)
		kubectl("wait trainjob/%s --for=condition=Complete --timeout=3m", job.name)
	}
	kubectl("get trainjobs")
	if err == nil {
		explain()
	}
	return err
}
