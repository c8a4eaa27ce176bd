// Package version tells which build of the project is running.
package version

import "runtime/debug"

// release is set by the linker in release archives and images.
var release string

// String returns the version that the linker set or else the one that the Go
// tool recorded: a tag, a pseudo-version that names the commit, or "(devel)".
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
