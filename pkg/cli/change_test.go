package cli

import (
	"regexp"
	"strings"
	"testing"
)

func TestSuspendAndResume(t *testing.T) {
	const name = "trainjob.trainer.kubeflow.org/llama "
	for _, c := range []struct {
		name, job, workload, command, want, wantWrite string
	}{
		{name: "suspend", command: "suspend llama", want: name + "suspended\n",
			wantWrite: `trainjobs/llama {"metadata":{"uid":"job"},"spec":{"suspend":true}}`},
		{name: "resume", job: "spec: {suspend: true}", command: "resume trainjob.trainer.kubeflow.org/llama", want: name + "resumed\n",
			wantWrite: `trainjobs/llama {"metadata":{"uid":"job"},"spec":{"suspend":false}}`},
		{name: "nothing to do", command: "resume llama", want: name + "is not suspended\n"},
		{name: "dry run", command: "suspend llama --dry-run=client", want: name + "suspended (dry run)\n"},
		{name: "one of two is missing", command: "resume absent llama",
			want: name + "is not suspended\n--- exit code 1, stderr:\nError from server (NotFound): trainjobs \"absent\" not found\n"},
		{name: "finished", job: "status: " + failedStatus, command: "suspend llama",
			want: "--- exit code 1, stderr:\nerror: trainjob \"llama\" has finished (Failed). To run it again: kubectl trainjob rerun llama\n"},
		{name: "suspend a queued job", job: queuedJob, workload: "spec: {}", command: "suspend llama", want: name + "suspended and taken out of queue research\n",
			wantWrite: `workloads/queued {"metadata":{"uid":"queued"},"spec":{"active":false}}`},
		{name: "resume a queued job", job: queuedJob, workload: "spec: {active: false}", command: "resume llama", want: name + "returned to queue research\n",
			wantWrite: `workloads/queued {"metadata":{"uid":"queued"},"spec":{"active":true}}`},
		{name: "resume does not jump the queue", job: queuedJob, workload: "spec: {}", command: "resume llama", want: name + "is already in queue research\n"},
		{name: "Kueue was uninstalled", job: queuedJob, command: "resume llama", want: name + "resumed\n",
			wantWrite: `trainjobs/llama {"metadata":{"uid":"job"},"spec":{"suspend":false}}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFakeAPI(t)
			f.set(&f.job, c.job)
			f.workload = c.workload
			expect(t, f.run(strings.Fields(c.command)...).String(), c.want)
			expect(t, strings.Join(f.writes, "\n"), c.wantWrite)
		})
	}
}

func TestRerunCopy(t *testing.T) {
	f := newFakeAPI(t)
	f.set(&f.job, `
metadata:
  resourceVersion: "7"
  generation: 3
  finalizers: [example.com/hold]
  ownerReferences: [{name: sweep, uid: sweep}]
  labels:
    team: vision
    kueue.x-k8s.io/queue-name: research
    kueue.x-k8s.io/priority-class: high
    kueue.x-k8s.io/prebuilt-workload-name: queued
    kueue.x-k8s.io/multikueue-origin: manager
  annotations:
    note: keep
    provreq.kueue.x-k8s.io/maxRunDurationSeconds: "600"
    argocd.argoproj.io/tracking-id: app
    app.kubernetes.io/instance: app
    kubectl.kubernetes.io/last-applied-configuration: "{}"
    trainer.kubeflow.org/runtime-revision: abc
    trainer.kubeflow.org/template-generation: "2"
spec:
  suspend: true
  trainer: {numNodes: 4}
  runtimePatches:
  - {manager: example.com/team, time: "2026-03-01T09:00:00Z"}
  - {manager: kueue.x-k8s.io/manager}
status: `+failedStatus)
	expectGolden(t, f.run("rerun", "llama", "--name=again", "--dry-run=client", "-o", "yaml").String())
}

func TestRerunNameFits(t *testing.T) {
	long := strings.Repeat("a", 33) + "-sweep"
	for _, c := range []struct {
		original string
		limit    int
		want     string
	}{
		{"llama", 48, "llama"},
		{"llama-rx7k2", 48, "llama"},
		{long, 48, long},
		{long, 40, strings.Repeat("a", 33)},
		{long + "s", 40, strings.Repeat("a", 33)},
	} {
		f := newFakeAPI(t)
		f.job.Name, f.maxName = c.original, c.limit
		got := f.run("rerun", c.original)
		if len(f.writes) != 1 || !regexp.MustCompile("^"+c.want+`-r\w{4}$`).MatchString(f.writes[0]) {
			t.Errorf("rerun of %s within %d characters created %v: %v", c.original, c.limit, f.writes, got)
		}
	}
}
