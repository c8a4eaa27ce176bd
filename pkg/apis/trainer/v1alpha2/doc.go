// +k8s:deepcopy-gen=package
// +k8s:conversion-gen=github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer
// +k8s:defaulter-gen=TypeMeta
// +k8s:openapi-gen=true
// +k8s:openapi-model-package=com.github.trainjob-apiserver.trainjob-apiserver.pkg.apis.trainer.v1alpha2
// +groupName=trainer.kubeflow.org

// Package v1alpha2 is v1alpha1 with flat patches: spec.patches stands for
// spec.runtimePatches. Objects convert between the two without loss.
package v1alpha2
