//go:build training

package training

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestMPIRun(t *testing.T) {
	for _, tc := range []struct{ example, environment, headers string }{
		{"openmpi", "openmpi", "openmpi"},
		{"mpich", "mpich", "mpich"},
		// Intel's runtime package has no headers, and keeps to MPICH's binary interface.
		{"intel-mpi", "intel", "mpich"},
	} {
		t.Run(tc.example, func(t *testing.T) {
			if tc.environment == "intel" && !hasIntelMPI {
				t.Skip("Intel MPI exists only for x86-64")
			}
			program, libraries := filepath.Join(t.TempDir(), "allreduce"), filepath.Join(environmentsDir, tc.environment, "lib")
			mustRun(t, "cc", "-o", program, "testdata/allreduce.c", "-I", filepath.Join(environmentsDir, tc.headers, "include"),
				"-L", libraries, "-Wl,-rpath,"+libraries, "-lmpi")

			t.Run("two workers", func(t *testing.T) { runMPI(t, tc.example, tc.environment, program, 2, false) })
			t.Run("launcher and two workers", func(t *testing.T) { runMPI(t, tc.example, tc.environment, program, 3, true) })
			t.Run("launcher alone", func(t *testing.T) { runMPI(t, tc.example, tc.environment, program, 1, true) })
		})
	}
}

// runMPI expects a bare mpirun to start two ranks on each node.
func runMPI(t *testing.T, name, environment, program string, nodes int32, launcherIsNode bool) {
	job, rt := example(t, name)
	job.Spec.Trainer.NumNodes = &nodes
	rt.Spec.MLPolicy.MPI.RunLauncherAsNode = &launcherIsNode
	// The namespaces have no user but root.
	job.Spec.Trainer.Env = []corev1.EnvVar{{Name: "OMPI_ALLOW_RUN_AS_ROOT", Value: "1"}, {Name: "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", Value: "1"}}
	sshd := t.TempDir()
	from := image{environment: environment, files: map[string]string{
		"/home/mpiuser/pi": program,
		"/sshd":            sshd,
		"/stand-ins/ssh":   testdata(t, "ssh"),
	}}

	var launcher *process
	var hosts []string
	for _, p := range createPods(t, job, rt) {
		c := p.spec.Containers[0]
		if p.job == "launcher" {
			launcher = p.start(c, from)
		} else {
			c.Command, c.Args = []string{"sh", "-c", "echo listening; exec sleep infinity"}, nil
			worker := p.start(c, from)
			worker.awaitOutput("listening")
			must(t, os.WriteFile(filepath.Join(sshd, p.address), []byte(strconv.Itoa(worker.cmd.Process.Pid)), 0o644))
		}
		if p.job != "launcher" || launcherIsNode {
			hosts = append(hosts, p.host)
		}
	}
	launcher.expectExit(0)

	ranks := 2 * int(nodes)
	for _, host := range hosts {
		result := fmt.Sprintf(" of %d on %s: sum %d\n", ranks, host, ranks*(ranks-1)/2)
		if got := strings.Count(launcher.output(), result); got != 2 {
			t.Errorf("%d ranks printed %q, want 2", got, result)
		}
	}
	if nodes > 1 {
		calls, err := os.ReadFile(filepath.Join(sshd, "calls"))
		must(t, err)
		for call := range strings.Lines(string(calls)) {
			if !strings.Contains(call, "ConnectionAttempts=10") || strings.Contains(call, "launcher") {
				t.Errorf("ssh %s: want a worker, and the rendered options", call)
			}
		}
	}
}
