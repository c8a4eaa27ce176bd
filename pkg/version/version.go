// Package version tells both programs which release they are.
package version

import "runtime/debug"

// release is set at link time:
//
//	-ldflags "-X github.com/trainjob-apiserver/trainjob-apiserver/pkg/version.release=v1.2.3"
var release string

// Get returns the release given to the linker, else the module version that
// "go install" or "go build" recorded, else "(devel)".
func Get() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
