// Package artifacts holds what an installation is made of: the chart, the
// manifest generated from it, the shipped runtimes and examples.
package artifacts

import "embed"

// Runtimes holds one ClusterTrainingRuntime a file, under runtimes/. The server
// installs them, because no manifest can use an API that it is only now adding.
//
//go:embed runtimes/*.yaml
var Runtimes embed.FS
