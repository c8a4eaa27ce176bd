#!/usr/bin/env bash
# Writes artifacts/install.yaml from the chart.
set -euo pipefail
cd "$(dirname "$0")/.."

manifests=$(bin/helm template trainjob-apiserver artifacts/chart \
  --namespace kubeflow-system --kube-version 1.32.0 --set createNamespace=true)
printf '# Generated from artifacts/chart by "make generate". DO NOT EDIT.\n%s\n' "$manifests" >artifacts/install.yaml
