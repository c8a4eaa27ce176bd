// Command kubectl-trainjob is the "kubectl trainjob" plugin.
package main

import (
	"os"

	"github.com/trainjob-apiserver/trainjob-apiserver/pkg/cli"
)

func main() {
	os.Exit(cli.Main())
}
