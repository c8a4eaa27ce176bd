#!/usr/bin/env bash
# Writes artifacts/install.yaml and artifacts/recovery.yaml from the chart.
set -euo pipefail
cd "$(dirname "$0")/.."

render() {
  local file=$1 manifests
  shift
  manifests=$(bin/helm template trainjob-apiserver artifacts/chart --namespace kubeflow-system --kube-version 1.32.0 "$@")
  printf '# Generated from artifacts/chart by "make generate". DO NOT EDIT.\n%s\n' "$manifests" >"$file"
}

render artifacts/install.yaml --set createNamespace=true
render artifacts/recovery.yaml --set recovery=true --show-only templates/recovery.yaml
