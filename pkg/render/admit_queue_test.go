package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
)

const (
	queued      = `metadata: {labels: {kueue.x-k8s.io/queue-name: main}}`
	placed      = `spec: {patches: [{manager: kueue.x-k8s.io/manager, jobs: [{name: node}]}]}`
	mpiLauncher = `
runtime: {mlPolicy: {numNodes: 3, mpi: {}}}
before: [{name: launcher, template: {metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}, spec: {template: {spec: {containers: [{name: node, image: a}]}}}}}]
replicatedJob: {template: {spec: {template: {spec: {containers: [{name: node, image: a}]}}}}}`
)

func TestAdmitQueuedJob(t *testing.T) {
	const twoCPUs = `container: {resources: {requests: {cpu: 2}}}`
	for name, tc := range map[string]struct {
		variations    []string
		want, warning string
	}{
		"agreement":        {variations: []string{twoCPUs, `trainer: {numNodes: 4}`}},
		"merged resources": {variations: []string{twoCPUs, `trainer: {resourcesPerNode: {limits: {nvidia.com/gpu: 1}}}`}, want: `to {"limits":{"nvidia.com/gpu":"1"},"requests":{"cpu":"2"}}`},
		"whole resources":  {variations: []string{twoCPUs, `trainer: {resourcesPerNode: {limits: {nvidia.com/gpu: 1}, requests: {cpu: 2}}}`}},
		"MPI, inherited":   {variations: []string{mpiLauncher}, want: "set spec.trainer.numNodes to 3"},
		"MPI, stated":      {variations: []string{mpiLauncher, `trainer: {numNodes: 3}`}, warning: `3 pods of "launcher", which runs 1`},
		"MPI, GPUs":        {variations: []string{mpiLauncher, `trainer: {numNodes: 3, resourcesPerNode: {limits: {nvidia.com/gpu: 1}}}`}, want: "on the runtime's containers"},
		"MPICH":            {variations: []string{mpiLauncher, `{runtime: {mlPolicy: {mpi: {mpiImplementation: MPICH}}}}`}, want: "OpenMPI"},
		"Flux, inherited":  {variations: []string{`runtime: {mlPolicy: {numNodes: 2, flux: {}}}`}, want: "set spec.trainer.numNodes to 2"},
		"slices":           {variations: []string{`{runtime: {mlPolicy: {numNodes: 2, jax: {}}}, replicatedJob: {replicas: 2}}`}, want: "exactly 1 of the 2 Jobs"},
		"unknown field":    {variations: []string{`patch: {schedulerName: gang}`}, want: "spec.patches[0].jobs[0].pod.schedulerName: Forbidden"},
	} {
		t.Run(name, func(t *testing.T) {
			pair := pairWith(t, tc.variations...)
			_, _, errs := render.AdmitJob(pair.Job, nil, pair.Runtime, admitSettings)
			wantVerdict(t, errs, "")

			pair = pairWith(t, append(tc.variations, queued)...)
			_, warnings, errs := render.AdmitJob(pair.Job, nil, pair.Runtime, admitSettings)
			wantVerdict(t, errs, tc.want)
			if !strings.Contains(fmt.Sprint(warnings), tc.warning) {
				t.Errorf("got warnings %q, want %q", warnings, tc.warning)
			}
		})
	}
}

func TestAdmitQueuedAgainstLiveRuntime(t *testing.T) {
	pinned := pairWith(t, queued, `runtime: {mlPolicy: {numNodes: 4, torch: {}}}`)
	for edit, want := range map[string]string{
		`runtime: {mlPolicy: {numNodes: 2, torch: {}}}`:                            "the runtime has changed",
		`runtime: {mlPolicy: {numNodes: 8, torch: {}}}`:                            "",
		`{runtime: {mlPolicy: {numNodes: 4, torch: {}}}, container: {image: new}}`: "",
		`replicatedJob: {name: workers}`:                                           "other replicated jobs",
	} {
		_, errs := render.AdmitQueued(pinned.Job, pinned.Job, pinned.Runtime, pairWith(t, edit).Runtime, admitSettings)
		wantVerdict(t, errs, want)
	}
}

func TestAdmitQueuedWithoutLabel(t *testing.T) {
	old := pairWith(t, `patch: {terminationGracePeriodSeconds: 600}`)
	_, errs := render.AdmitQueued(pairWith(t, placed).Job, old.Job, old.Runtime, old.Runtime, admitSettings)
	wantVerdict(t, errs, "terminationGracePeriodSeconds")
}

func TestNeedsLiveRuntime(t *testing.T) {
	const suspended = `spec: {suspend: true}`
	for name, tc := range map[string]struct {
		before, after []string
		want          bool
	}{
		"unqueued resume": {[]string{suspended}, nil, false},
		"label added":     {[]string{suspended}, []string{suspended, queued}, true},
		"scaled":          {[]string{suspended, queued}, []string{suspended, queued, `trainer: {numNodes: 2}`}, true},
		"placed":          {[]string{suspended}, []string{suspended, placed}, true},
		"started":         {[]string{suspended, queued, placed}, []string{queued, placed}, true},
		"stopped":         {[]string{queued, placed}, []string{suspended, queued, placed}, false},
		"cleared":         {[]string{suspended, queued, placed}, []string{suspended, queued}, false},
	} {
		if got := render.NeedsLiveRuntime(pairWith(t, tc.after...).Job, pairWith(t, tc.before...).Job); got != tc.want {
			t.Errorf("%s: got %v, want %v", name, got, tc.want)
		}
	}
}
