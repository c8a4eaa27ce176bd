package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer/install"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

// namePlaceholder is swapped for each job's name, so that the load generator encodes nothing while it is timed.
const namePlaceholder = "job-placeholder"

const jobTemplate = `{"apiVersion":"trainer.kubeflow.org/v1alpha1","kind":"TrainJob","metadata":{"name":%q},
"spec":{"suspend":%t,"managedBy":%q,"runtimeRef":{"name":%q},"trainer":{"numNodes":%d,"command":["python","-c",%q],
"resourcesPerNode":{"limits":{"cpu":"4","memory":"16Gi","nvidia.com/gpu":"1"}}}}}`

// job is the shape of a TrainJob.
type job struct {
	runtime, managedBy, script string
	nodes                      int
	running                    bool
}

func torchJob() job {
	return job{runtime: "torch-distributed", managedBy: "trainer.kubeflow.org/trainjob-controller", script: "import train", nodes: 4}
}

func mpiJob() job {
	j := torchJob()
	j.runtime = "deepspeed-distributed"
	return j
}

func scriptJob() job {
	const line = "loss = model(batch)\n"
	j := torchJob()
	j.script = strings.Repeat(line, 100_000/len(line))
	return j
}

// storedJob is left to MultiKueue, so it costs the API's work and no controller's.
func storedJob() job {
	j := torchJob()
	j.managedBy = "kueue.x-k8s.io/multikueue"
	return j
}

func (j job) manifest() []byte {
	return fmt.Appendf(nil, jobTemplate, namePlaceholder, !j.running, j.managedBy, j.runtime, j.nodes, j.script)
}

// jobSet returns the JobSet that we make of the job, with no owner.
func (j job) jobSet() ([]byte, error) {
	runtimeManifest, err := os.ReadFile(filepath.Join(cluster.Root(), "artifacts", "runtimes", j.runtime+".yaml"))
	if err != nil {
		return nil, err
	}
	trainJob, rt := &trainer.TrainJob{}, &trainer.ClusterTrainingRuntime{}
	if err := runtime.DecodeInto(install.Codecs.UniversalDecoder(), runtimeManifest, rt); err != nil {
		return nil, err
	}
	if err := runtime.DecodeInto(install.Codecs.UniversalDecoder(), j.manifest(), trainJob); err != nil {
		return nil, err
	}
	plan, errs := render.Render(trainJob, &rt.Spec, render.Settings{ProgressURL: render.DefaultProgressURL})
	if len(errs) > 0 {
		return nil, errs.ToAggregate()
	}
	plan.JobSet.ObjectMeta = metav1.ObjectMeta{Name: namePlaceholder}
	return json.Marshal(plan.JobSet)
}

// batch is a numbered series of like objects in a namespace of its own:
// TrainJobs, or on the floor their JobSets.
type batch struct {
	user            *cluster.Client
	namespace, path string
	manifest        []byte
}

func (r *run) newBatch(ctx context.Context, j job) (*batch, error) {
	namespace, err := r.newNamespace(ctx)
	if err != nil {
		return nil, err
	}
	if r.side == floor {
		manifest, err := j.jobSet()
		return &batch{r.user, namespace, "/apis/jobset.x-k8s.io/v1alpha2/namespaces/" + namespace + "/jobsets", manifest}, err
	}
	return &batch{r.user, namespace, "/apis/trainer.kubeflow.org/v1alpha1/namespaces/" + namespace + "/trainjobs", j.manifest()}, nil
}

func jobName(i int) string { return fmt.Sprint("job-", i) }

func (b *batch) item(i int) string { return b.path + "/" + jobName(i) }

func (b *batch) body(i int) []byte {
	return bytes.ReplaceAll(b.manifest, []byte(namePlaceholder), []byte(jobName(i)))
}
