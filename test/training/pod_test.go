//go:build training

package training

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer"
	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/render"
	"github.com/trainjob-apiserver/trainjob-apiserver/test/manifest"
)

const deadline = 2 * time.Minute

// podsMade gives each pod of the test run an address of its own.
var podsMade int

// example reads a shipped example and the runtimes.
func example(t *testing.T, name string) (*trainer.TrainJob, *trainer.Runtime) {
	t.Helper()
	runtimes, err := filepath.Glob("../../artifacts/runtimes/*.yaml")
	must(t, err)
	return manifest.Read(t, append(runtimes, "../../artifacts/examples/"+name+".yaml")...)
}

// An image stands in for a container image.
type image struct {
	// environment is the installation whose programs come first on PATH.
	environment string
	// files maps paths in the container to the host's files or directories.
	files map[string]string
}

type pod struct {
	t       *testing.T
	job     string
	index   int
	host    string
	address string
	spec    *corev1.PodSpec
	// sandbox is the process that holds the pod's network and host name.
	sandbox string
	dir     string
}

// createPods does for a job what JobSet, the kubelet and cluster DNS would, short of starting containers.
func createPods(t *testing.T, job *trainer.TrainJob, rt *trainer.Runtime) []*pod {
	t.Helper()
	plan, errs := render.Render(job, &rt.Spec, render.Settings{})
	must(t, errs.ToAggregate())
	files := filesOf(t, plan)

	var pods []*pod
	for _, replicated := range plan.JobSet.Spec.ReplicatedJobs {
		for index := range int(*replicated.Template.Spec.Parallelism) {
			podsMade++
			p := &pod{
				t: t, job: replicated.Name, index: index, spec: &replicated.Template.Spec.Template.Spec, dir: t.TempDir(),
				host:    fmt.Sprintf("%s-%s-0-%d", job.Name, replicated.Name, index),
				address: fmt.Sprintf("10.77.0.%d", podsMade),
			}
			p.createSandbox()
			p.createVolumes(files)
			pods = append(pods, p)
		}
	}
	subdomain := job.Name
	if network := plan.JobSet.Spec.Network; network != nil {
		subdomain = cmp.Or(network.Subdomain, subdomain)
	}
	domain := subdomain + "." + job.Namespace + ".svc.cluster.local"
	for _, p := range pods {
		hosts := "127.0.0.1 localhost\n"
		for _, peer := range pods {
			hosts += fmt.Sprintf("%[1]s %[2]s.%[3]s %[2]s.%[4]s", peer.address, peer.host, domain, subdomain)
			// A bare name resolves only in its own pod, or through a search domain.
			if peer == p || p.spec.DNSConfig != nil && slices.Contains(p.spec.DNSConfig.Searches, domain) {
				hosts += " " + peer.host
			}
			hosts += "\n"
		}
		must(t, os.WriteFile(filepath.Join(p.dir, "hosts"), []byte(hosts), 0o644))
	}
	return pods
}

// filesOf holds the keys of each ConfigMap and Secret, by the object's name.
func filesOf(t *testing.T, plan *render.Plan) map[string]map[string][]byte {
	t.Helper()
	files := map[string]map[string][]byte{}
	for _, configMap := range plan.ConfigMaps {
		files[configMap.Name] = map[string][]byte{}
		for key, text := range configMap.Data {
			files[configMap.Name][key] = []byte(text)
		}
	}
	for _, secret := range plan.Secrets {
		data, err := secret.Generate()
		must(t, err)
		files[secret.Object.Name] = data
	}
	return files
}

func (p *pod) createSandbox() {
	sandbox := exec.CommandContext(p.t.Context(), "unshare", "--net", "--uts", "--ipc", "sh", "-c", `hostname "$0" && echo && exec sleep infinity`, p.host)
	started, err := sandbox.StdoutPipe()
	must(p.t, err)
	must(p.t, sandbox.Start())
	_, err = started.Read(make([]byte, 1))
	must(p.t, err)
	p.sandbox = strconv.Itoa(sandbox.Process.Pid)
	mustRun(p.t, "sh", "-ec", `
		ip link add "pod$0" master pods up type veth peer name eth0 netns "$0"
		nsenter --target "$0" --net sh -ec "ip address add $1/24 dev eth0; ip link set eth0 up; ip link set lo up; ip route add default dev eth0"`,
		p.sandbox, p.address)
}

func (p *pod) volumeDir(name string) string {
	return filepath.Join(p.dir, "volumes", name)
}

func (p *pod) createVolumes(files map[string]map[string][]byte) {
	for _, volume := range p.spec.Volumes {
		must(p.t, os.MkdirAll(p.volumeDir(volume.Name), 0o755))
		var (
			data  map[string][]byte
			items []corev1.KeyToPath
			mode  *int32
		)
		if source := volume.ConfigMap; source != nil {
			data, items, mode = files[source.Name], source.Items, source.DefaultMode
		} else if source := volume.Secret; source != nil {
			data, items, mode = files[source.SecretName], source.Items, source.DefaultMode
		}
		if items == nil {
			for key := range data {
				items = append(items, corev1.KeyToPath{Key: key, Path: key})
			}
		}
		for _, item := range items {
			permissions := os.FileMode(ptr.Deref(cmp.Or(item.Mode, mode), 0o644))
			must(p.t, os.WriteFile(filepath.Join(p.volumeDir(volume.Name), item.Path), data[item.Key], permissions))
		}
	}
}

// A process is a started container.
type process struct {
	pod *pod
	cmd *exec.Cmd
	log string
}

func (p *pod) start(c corev1.Container, from image) *process {
	root := p.t.TempDir()
	args := []string{"--target", p.sandbox, "--net", "--uts", "--ipc", "unshare", "--mount", "testdata/container.sh", root,
		filepath.Join(p.dir, "hosts"), "/etc/hosts", "rw", environmentsDir, environmentsDir, "rw"}
	for path, source := range from.files {
		args = append(args, source, path, "rw")
	}
	for _, mount := range c.VolumeMounts {
		access := "rw"
		if mount.ReadOnly {
			access = "ro"
		}
		args = append(args, p.volumeDir(mount.Name), mount.MountPath, access)
	}
	args = append(args, "--", "HOME=/root", "PATH="+filepath.Join(environmentsDir, from.environment, "bin")+":/stand-ins:/usr/bin:/bin:/usr/sbin")
	for _, v := range c.Env {
		if v.ValueFrom != nil && strings.Contains(v.ValueFrom.FieldRef.FieldPath, "job-completion-index") {
			v.Value = strconv.Itoa(p.index)
		}
		args = append(args, v.Name+"="+v.Value)
	}

	ctx, cancel := context.WithTimeout(p.t.Context(), deadline)
	p.t.Cleanup(cancel)
	log, err := os.Create(filepath.Join(p.dir, c.Name+".log"))
	must(p.t, err)
	started := &process{pod: p, cmd: exec.CommandContext(ctx, "nsenter", slices.Concat(args, c.Command, c.Args)...), log: log.Name()}
	started.cmd.Stdout, started.cmd.Stderr = log, log
	must(p.t, started.cmd.Start())
	must(p.t, log.Close())
	p.t.Cleanup(func() {
		if p.t.Failed() {
			p.t.Logf("%s, container %s:\n%s", p.host, c.Name, started.output())
		}
	})
	return started
}

func (p *process) output() string {
	text, err := os.ReadFile(p.log)
	must(p.pod.t, err)
	return string(text)
}

func (p *process) awaitOutput(text string) {
	p.pod.t.Helper()
	must(p.pod.t, wait.PollUntilContextTimeout(p.pod.t.Context(), 20*time.Millisecond, deadline, true, func(context.Context) (bool, error) {
		return strings.Contains(p.output(), text), nil
	}))
}

// expectExit waits for the exit code, and for each text to have been printed.
func (p *process) expectExit(code int, texts ...string) {
	p.pod.t.Helper()
	if err := p.cmd.Wait(); p.cmd.ProcessState.ExitCode() != code {
		p.pod.t.Fatalf("%s ended with %v, want exit code %d", p.pod.host, err, code)
	}
	for _, text := range texts {
		if !strings.Contains(p.output(), text) {
			p.pod.t.Errorf("%s did not print %q", p.pod.host, text)
		}
	}
}

func testdata(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("testdata", name))
	must(t, err)
	return path
}

func mustRun(t *testing.T, name string, args ...string) {
	t.Helper()
	if output, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", name, err, output)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
