//go:build training

// Package training runs what the shipped examples render with the real
// frameworks, from conda-forge. Each pod is a set of Linux namespaces with its
// own address, host name and files, and is given nothing but the rendered
// commands, variables and volumes. Run it with make test-training.
package training

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// environments are the packages of each stand-in for a container image.
var environments = map[string][]string{
	"torch":   {"pytorch-cpu"},
	"python":  {"jax", "jaxlib=*=cpu*", "xgboost>=3", "libxgboost=*=cpu*"},
	"openmpi": {"openmpi"},
	"mpich":   {"mpich"},
}

const hasIntelMPI = runtime.GOARCH == "amd64"

// environmentsDir keeps the installations between runs. Its dot hides them from go list ./...
var environmentsDir string

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// run installs while it has a network, and then starts this program again as
// the first process of private namespaces. Nothing there can reach the host's
// network, or outlive the tests.
func run(m *testing.M) (err error) {
	if environmentsDir, err = filepath.Abs("../../bin/.training"); err != nil {
		return err
	}
	if os.Getpid() == 1 {
		bridge := "ip link set lo up && ip link add pods type bridge && ip link set pods up"
		if err := runVisibly("sh", "-c", bridge); err != nil {
			return err
		}
		os.Exit(m.Run())
	}
	if hasIntelMPI {
		environments["intel"] = []string{"impi_rt"}
	}
	for name, packages := range environments {
		if err := install(filepath.Join(environmentsDir, name), packages); err != nil {
			return err
		}
	}
	private := []string{"--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"}
	return runVisibly("unshare", append(private, os.Args...)...)
}

func install(prefix string, packages []string) error {
	done := filepath.Join(prefix, ".installed")
	if _, err := os.Stat(done); err == nil {
		return nil
	}
	create := []string{"create", "--yes", "--quiet", "--override-channels", "--channel=conda-forge", "--prefix=" + prefix}
	if err := runVisibly("micromamba", append(create, packages...)...); err != nil {
		return err
	}
	return os.WriteFile(done, nil, 0o644)
}

func runVisibly(name string, args ...string) error {
	cmd := exec.Command(name, args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
