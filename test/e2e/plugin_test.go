package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

func TestPluginStatusWatchesAJobFail(t *testing.T) {
	t.Parallel()
	u := newPluginUser(t)
	u.submit(pluginJob("llama", "suspend: true, trainer: {numNodes: 2}"))
	watch := u.start("status llama -w")
	watch.await(`State: +Suspended`, `kubectl trainjob resume llama`)

	cluster.Must(t, pluginMatch(u.run("resume llama"), `^trainjob.trainer.kubeflow.org/llama resumed\n$`))
	watch.await(`State: +Running`, `node: 2/2 running`, `rank 1 +llama-node-0-1-\w+ +running on`)

	shared.Kubectl(t, "patch", "trainjob", "llama", "-n", u.namespace, "--subresource=status", "--type=merge", "-p",
		`{"status":{"trainerStatus":{"progressPercentage":50,"estimatedRemainingSeconds":600,"lastUpdatedTime":"2026-01-01T00:00:00Z","metrics":[{"name":"loss","value":"0.3\u001b[2J"}]}}}`)
	watch.await(`\[#{10}-{10}\] 50%, ETA 10m`, `loss=0.3\\u001b\[2J`)

	shared.EndPods(t, u.namespace, "batch.kubernetes.io/job-completion-index=1", 137, "OOMKilled")
	watch.awaitExit(1)
	cluster.Must(t, pluginMatch(watch.output(), `State: +Failed`, `Rank 1 ran out of memory \(OOMKilled, exit code 137\)`))
	u.awaitOutput("status llama", `Reason: +Rank 1 ran out of memory`)
	u.awaitOutput("status tj/llama -o jsonpath={.status.phase}", `^Failed$`)
	u.expectFailure("", "suspend llama", `has finished \(Failed\)`)
	u.expectFailure("", "status absent", `^Error from server \(NotFound\): .*"absent" not found`)
}

func TestPluginStatusSeesAJobCompleteThatGoesAtOnce(t *testing.T) {
	t.Parallel()
	u := newPluginUser(t)
	u.submit(pluginJob("llama", "suspend: true, ttlSecondsAfterFinished: 0"))
	watch := u.start("status llama -w")
	watch.await(`State: +Suspended`)
	u.run("resume llama")
	watch.await(`node: 1/1 running`, `State: +Running`)
	shared.EndPods(t, u.namespace, "", 0, "")
	watch.awaitExit(0)
	cluster.Must(t, pluginMatch(watch.output(), `State: +Complete`))
}

func TestPluginStatusExplainsAWait(t *testing.T) {
	t.Parallel()
	t.Run("unschedulable", func(t *testing.T) {
		t.Parallel()
		u := newPluginUser(t)
		u.submit(pluginJob("llama", "trainer: {numNodes: 2, resourcesPerNode: {limits: {example.com/absent: 1}}}"))
		u.awaitOutput("status llama", `State: +Pending`, `Ranks 0-1 cannot be scheduled: .*Insufficient example.com/absent`)
		u.expectFailure("", "logs llama", `kubectl trainjob status llama`)
	})
	t.Run("quota", func(t *testing.T) {
		t.Parallel()
		u := newPluginUser(t)
		shared.Kubectl(t, "create", "quota", "none", "--hard=pods=0", "-n", u.namespace)
		shared.Kubectl(t, "wait", "quota/none", "--for=jsonpath={.status.used.pods}=0", "--timeout=2m", "-n", u.namespace)
		u.submit(pluginJob("llama", ""))
		u.awaitOutput("status llama", `Pods of step node cannot be created: exceeded quota: none`)
	})
	t.Run("image", func(t *testing.T) {
		t.Parallel()
		u := newPluginUser(t)
		u.submit(pluginJob("llama", ""))
		shared.Kubectl(t, "patch", "pod", shared.RunningPods(t, u.namespace, 1)[0].Name, "-n", u.namespace, "--subresource=status", "--type=json", "-p",
			`[{"op":"replace","path":"/status/containerStatuses/0/state","value":{"waiting":{"reason":"ImagePullBackOff","message":"not found"}}}]`)
		u.awaitOutput("status llama", `Rank 0 cannot pull image example.com/train:1 \(ImagePullBackOff\): not found`)
	})
}

func TestPluginStatusWithoutAccessToPods(t *testing.T) {
	t.Parallel()
	u := newPluginUser(t)
	u.submit(pluginJob("llama", ""))
	name := "job-reader-" + u.namespace
	shared.Kubectl(t, "create", "role", name, "--verb=get", "--resource=trainjobs", "-n", u.namespace)
	shared.Kubectl(t, "create", "rolebinding", name, "--role="+name, "--user="+name, "-n", u.namespace)
	var err error
	u.Client, err = shared.User(name)
	cluster.Must(t, err)

	u.awaitOutput("status llama", `State: +Running`, `You may not read pods here`, `node: running`)
	u.expectFailure("", "logs llama", `Error from server \(Forbidden\): pods is forbidden`)
	watch := u.start("status llama -w")
	watch.await(`State: +Running`)
	shared.EndPods(t, u.namespace, "", 0, "")
	watch.awaitExit(0)
}

func TestPluginLogs(t *testing.T) {
	t.Parallel()
	u := newPluginUser(t)
	u.submit(`{apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainJob, metadata: {name: llama},
  spec: {runtimeRef: {name: deepspeed-distributed}, trainer: {numNodes: 3, command: [mpirun, train]}}}`)
	for _, pod := range shared.RunningPods(t, u.namespace, 3) {
		shared.AppendLog(t, u.namespace, pod.Name, "first", pod.Spec.Hostname+" \x1b[31mred\x1b]0;title\a")
	}
	const rest = " red\\u001b]0;title\\u0007\n"
	for flags, want := range map[string]string{
		"--rank=0":             "[launcher-0] first\n[launcher-0] llama-launcher-0-0" + rest,
		"--rank=2 --tail=1":    "[node-2] llama-node-0-1" + rest,
		"--step=node --tail=1": "[node-1] llama-node-0-0" + rest + "[node-2] llama-node-0-1" + rest,
	} {
		if diff := cmp.Diff(want, u.run("logs llama "+flags)); diff != "" {
			t.Errorf("logs %s (-want +got):\n%s", flags, diff)
		}
	}
	u.expectFailure("", "logs llama --rank=3", `the job has ranks 0 to 2`)
}

func TestPluginLogsFollowPodsUntilTheJobEnds(t *testing.T) {
	t.Parallel()
	u := newPluginUser(t)
	u.submit(pluginJob("llama", "trainer: {numNodes: 2}"))
	before := shared.RunningPods(t, u.namespace, 2)
	for _, pod := range before {
		shared.AppendLog(t, u.namespace, pod.Name, "before")
	}
	follow := u.start("logs llama -f")
	follow.await(`\[node-0\] before`, `\[node-1\] before`)
	shared.AppendLog(t, u.namespace, before[0].Name, "10%\r20%")
	follow.await(`\[node-0\] 10%\n\[node-0\] 20%\n`)

	cluster.Must(t, pluginMatch(u.run("suspend llama"), `llama suspended\n$`))
	shared.RunningPods(t, u.namespace, 0)
	u.run("resume llama")
	for _, pod := range shared.RunningPods(t, u.namespace, 2) {
		shared.AppendLog(t, u.namespace, pod.Name, "after")
	}
	shared.EndPods(t, u.namespace, "", 0, "")
	follow.awaitExit(0)
	for _, line := range []string{"[node-0] before\n", "[node-1] before\n", "[node-0] 20%\n", "[node-0] after\n", "[node-1] after\n"} {
		if count := strings.Count(follow.output(), line); count != 1 {
			t.Errorf("%q was printed %d times in:\n%s", line, count, follow.output())
		}
	}
}

func TestPluginRenderAgreesWithTheServer(t *testing.T) {
	t.Parallel()
	u := newPluginUser(t)
	const job = `{apiVersion: trainer.kubeflow.org/v1alpha2, kind: TrainJob, metadata: {name: llama}, spec: {suspend: true, runtimeRef: {name: %s}, %s}}`
	manifest := "# YAML\n" + fmt.Sprintf(job, "deepspeed-distributed", "trainer: {numNodes: 3}")
	rendered := u.TryKubectl(t, manifest, u.args("render -f - -o jsonpath={.items[1].data}")...)
	u.submit(manifest)
	served := u.Kubectl(t, "get", "tj", "llama", "-n", u.namespace, "--subresource=render", "-o", "jsonpath={.objects[1].data}")
	if rendered.Stdout != served || !strings.Contains(served, "llama-node-0-1") {
		t.Errorf("rendered %+v, the server has %s", rendered, served)
	}
	u.Kubectl(t, "delete", "tj", "llama", "-n", u.namespace)

	for _, invalid := range []string{
		fmt.Sprintf(job, "absent", ""),
		fmt.Sprintf(job, "torch-distributed", "trainer: {numNodes: 0}"),
		fmt.Sprintf(job, "torch-distributed", "patches: [{manager: example.com/x, jobs: [{name: absent}]}]"),
	} {
		invalid = "# YAML\n" + invalid
		refusal := u.TryKubectl(t, invalid, "create", "-f", "-", "-n", u.namespace).Stderr
		_, cause, found := strings.Cut(refusal, `The TrainJob "llama" is invalid: `)
		if !found {
			t.Fatalf("the server answered %q to %s", refusal, invalid)
		}
		u.expectFailure(invalid, "render -f -", regexp.QuoteMeta(strings.TrimSpace(cause)))
	}
}

func TestPluginRendersTheExamplesWithoutACluster(t *testing.T) {
	t.Parallel()
	artifacts := filepath.Join(cluster.Root(), "artifacts")
	cmd := shared.Command(t.Context(), "trainjob", "render", "-f", artifacts+"/examples", "-f", artifacts+"/runtimes", "-o", "name")
	cmd.Env = append(cmd.Env, "KUBECONFIG="+os.DevNull, "KUBERNETES_SERVICE_HOST=")
	output, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "jobset.jobset.x-k8s.io/torch-allreduce\n") {
		t.Errorf("%v:\n%s", err, output)
	}
}

func TestPluginRerunsAFinishedJob(t *testing.T) {
	t.Parallel()
	u := newPluginUser(t)
	longest := strings.Repeat("n", 48)
	u.submit(pluginJob(longest, "patches: [{manager: example.com/team, metadata: {labels: {team: vision}}}, {manager: kueue.x-k8s.io/manager}]"))
	shared.RunningPods(t, u.namespace, 1)
	shared.EndPods(t, u.namespace, "", 1, "")
	u.awaitOutput("status "+longest, `State: +Failed`, `Rank 0 failed with exit code 1`)

	again := strings.TrimSpace(u.run("rerun " + longest + " -o name"))
	u.awaitOutput("status "+again, `State: +Running`)
	u.awaitOutput("status "+again+" -o jsonpath={.spec.runtimePatches[*].manager}", `^example.com/team$`)
	u.expectFailure("", "rerun "+again+" --name="+longest, `AlreadyExists`)
}

func TestPluginCompletionAndVersion(t *testing.T) {
	t.Parallel()
	u := newPluginUser(t)
	u.submit(pluginJob("llama", "suspend: true"))
	cluster.Must(t, pluginMatch(u.run("version"), `^kubectl trainjob version \S+\n$`))

	program, err := cluster.Tool(t.Context(), "kubectl-trainjob")
	cluster.Must(t, err)
	links := t.TempDir()
	cluster.Must(t, os.Symlink(program, filepath.Join(links, "kubectl_complete-trainjob")))
	for line, want := range map[string]string{
		"st":                               "status",
		"status -n " + u.namespace + " ll": "llama",
		"logs -n " + u.namespace + " llama --step no": "node",
	} {
		cluster.Eventually(t, func() error {
			cmd := u.Command(t.Context(), strings.Fields("__complete trainjob "+line)...)
			cmd.Env = append(cmd.Env, "PATH="+links+string(filepath.ListSeparator)+filepath.Dir(program))
			output, err := cmd.Output()
			return errors.Join(err, pluginMatch(string(output), "^"+want+`(\t.*)?\n:4\n`))
		})
	}
}
