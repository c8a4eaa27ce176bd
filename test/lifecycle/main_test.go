// Package lifecycle tests the controller from outside, on a cluster of its own.
// The tests that stop processes or count requests run first, one at a time; the
// rest then run in parallel.
package lifecycle

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

var (
	shared   *cluster.Cluster
	auditLog string
)

func TestMain(m *testing.M) {
	os.Exit(run(m))
}

func run(m *testing.M) int {
	policy, err := filepath.Abs("testdata/audit-policy.yaml")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	dir, err := os.MkdirTemp("", "lifecycle-audit-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(dir)
	auditLog = filepath.Join(dir, "audit.log")
	return cluster.Main(m, cluster.Options{HostArgs: []string{"--audit-policy-file=" + policy, "--audit-log-path=" + auditLog}}, &shared)
}
