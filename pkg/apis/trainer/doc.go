// +k8s:deepcopy-gen=package
// +groupName=trainer.kubeflow.org

// Package trainer holds the internal version of the trainer.kubeflow.org API.
// Every served version converts to and from it, and validation, rendering and
// the controller know no other. The fields are documented on the served types.
package trainer
