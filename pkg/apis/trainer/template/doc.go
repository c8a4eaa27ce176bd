// +k8s:deepcopy-gen=package
// +k8s:conversion-gen=sigs.k8s.io/jobset/api/jobset/v1alpha2
// +k8s:openapi-gen=true
// +k8s:openapi-model-package=com.github.trainjob-apiserver.trainjob-apiserver.pkg.apis.trainer.template
// +groupName=trainer.kubeflow.org

// Package template is JobSet's spec as a runtime writes it, in every served
// version. It has JobSet's wire format. It exists because JobSet's Go types
// leave defaults to a CRD, and cannot tell "replicas: 0" from no replicas field.
package template
