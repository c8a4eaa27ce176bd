// +k8s:deepcopy-gen=package
// +groupName=trainer.kubeflow.org

// Package trainer holds the internal version of the trainer.kubeflow.org API.
// Every served version converts to and from it, and validation, rendering and
// the controller know no other. The fields are documented on the served types.
//
// Defaulted fields stay pointers here. Server-side apply converts objects that
// have had no defaults applied, and would fail to remove a dropped field if
// conversion filled it in again.
package trainer
