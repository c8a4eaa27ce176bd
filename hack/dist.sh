#!/usr/bin/env bash
# Builds one archive of both programs for each of PLATFORMS, and their checksums, in DIST.
set -euo pipefail
cd "$(dirname "$0")/.."

dist=${DIST:-dist}
platforms=${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}
# The tag of this commit, or else the chart's version marked as not released.
version=${VERSION:-$(git describe --tags --dirty 2>/dev/null ||
  echo "$(sed -n 's/^appVersion: //p' artifacts/chart/Chart.yaml)-dev")}

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$dist"
archives=()
for platform in $platforms; do
  name=trainjob-apiserver_${version}_${platform/\//_}
  echo "Building $dist/$name.tar.gz"
  CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} go build ${BUILD_FLAGS--trimpath} -o "$stage/$name/" \
    -ldflags "-s -w -X $(go list -m)/pkg/version.release=$version" ./cmd/...
  # kubectl runs this name to complete the plugin's arguments.
  ln -s kubectl-trainjob "$stage/$name/kubectl_complete-trainjob"
  cp artifacts/install.yaml artifacts/recovery.yaml "$stage/$name/"
  tar -czf "$dist/$name.tar.gz" -C "$stage" "$name"
  archives+=("$name.tar.gz")
done
cd "$dist"
shasum -a 256 "${archives[@]}" >checksums.txt
