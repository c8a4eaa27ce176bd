// Package e2e tests the product from outside, on one shared local cluster.
// Tests run in parallel, each in a namespace of its own, and disturb no process.
package e2e

import (
	"os"
	"testing"

	"github.com/trainjob-apiserver/trainjob-apiserver/test/cluster"
)

var shared *cluster.Cluster

func TestMain(m *testing.M) {
	os.Exit(cluster.Main(m, cluster.Options{}, &shared))
}
