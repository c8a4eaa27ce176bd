#!/usr/bin/env bash
# Writes all generated Go code and the API reference. Run it through `make generate`.
set -euo pipefail
cd "$(dirname "$0")/.."

module=$(go list -m)
apis=$module/pkg/apis/trainer
served=("$apis/v1alpha1" "$apis/v1alpha2")
jobset=sigs.k8s.io/jobset/api/jobset/v1alpha2
out=$module/pkg/generated

generate() {
  go tool -modfile=hack/tools/codegen/go.mod "$1" --go-header-file /dev/null "${@:2}"
}

generate deepcopy-gen --output-file zz_generated.deepcopy.go "$apis" "$apis/template" "${served[@]}"
generate defaulter-gen --output-file zz_generated.defaults.go --extra-peer-dirs "$apis/template" "${served[@]}"
generate conversion-gen --output-file zz_generated.conversion.go "$apis/template"
generate conversion-gen --output-file zz_generated.conversion.go --extra-peer-dirs "$apis/template" "${served[@]}"

foreign=(
  k8s.io/api/{autoscaling,batch,core}/v1
  k8s.io/api/scheduling/v1alpha3
  k8s.io/apimachinery/pkg/{api/resource,apis/meta/v1,runtime,util/intstr,version}
  "$jobset"
)
rm -rf pkg/generated
generate openapi-gen --output-dir pkg/generated/openapi --output-pkg "$out/openapi" \
  --output-file zz_generated.openapi.go --output-model-name-file zz_generated.model_name.go \
  --report-filename /dev/null "${foreign[@]/#/--readonly-pkg=}" "${foreign[@]}" "$apis/template" "${served[@]}"

schema=$(mktemp)
trap 'rm -f "$schema"' EXIT
go run ./hack/apidoc --schema "$schema" --reference docs/api-reference.md

external=(
  k8s.io/api/batch/v1.JobTemplateSpec:k8s.io/client-go/applyconfigurations/batch/v1
)
for type in Affinity EnvVar LocalObjectReference PodResourceClaim PodSchedulingGate PodSecurityContext \
  ResourceRequirements SecurityContext Toleration Volume VolumeMount; do
  external+=("k8s.io/api/core/v1.$type:k8s.io/client-go/applyconfigurations/core/v1")
done
generate applyconfiguration-gen --output-dir pkg/generated/applyconfiguration --output-pkg "$out/applyconfiguration" \
  --openapi-schema "$schema" --external-applyconfigurations "$(IFS=,; echo "${external[*]}")" "$apis/template" "${served[@]}"
generate client-gen --output-dir pkg/generated/clientset --output-pkg "$out/clientset" --clientset-name versioned \
  --apply-configuration-package "$out/applyconfiguration" --input-base "$module/pkg/apis" --input trainer/v1alpha1,trainer/v1alpha2
generate lister-gen --output-dir pkg/generated/listers --output-pkg "$out/listers" "${served[@]}"
generate informer-gen --output-dir pkg/generated/informers --output-pkg "$out/informers" \
  --versioned-clientset-package "$out/clientset/versioned" --listers-package "$out/listers" "${served[@]}"
