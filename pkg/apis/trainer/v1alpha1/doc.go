// +k8s:deepcopy-gen=package
// +k8s:conversion-gen=github.com/trainjob-apiserver/trainjob-apiserver/pkg/apis/trainer
// +k8s:defaulter-gen=TypeMeta
// +k8s:openapi-gen=true
// +k8s:openapi-model-package=com.github.trainjob-apiserver.trainjob-apiserver.pkg.apis.trainer.v1alpha1
// +groupName=trainer.kubeflow.org

// Package v1alpha1 is Kubeflow Trainer's wire format, with a few optional
// fields added. It is the preferred version, and the one in owner references.
package v1alpha1
