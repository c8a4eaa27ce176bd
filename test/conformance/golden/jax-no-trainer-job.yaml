# Warning: spec.runtimeRef: no job is labelled trainer.kubeflow.org/trainjob-ancestor-step=trainer, so mlPolicy and spec.trainer have no effect
---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  labels:
    trainer.kubeflow.org/trainjob-uid: 00000000-0000-0000-0000-000000000001
  name: job
  namespace: team
  ownerReferences:
  - apiVersion: trainer.kubeflow.org/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: TrainJob
    name: job
    uid: 00000000-0000-0000-0000-000000000001
spec:
  replicatedJobs:
  - groupName: default
    name: node
    replicas: 1
    template:
      metadata: {}
      spec:
        completions: 1
        parallelism: 1
        template:
          metadata: {}
          spec:
            containers:
            - command:
              - sleep
              - "600"
              image: busybox:1.37
              name: node
              resources: {}
  suspend: false
status:
  restarts: 0
