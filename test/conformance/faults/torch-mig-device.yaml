# then: The MIG slice counts as a GPU, so PET_NPROC_PER_NODE is auto (or 1), not the CPU count.
# expect: accept
# check: vars("node").PET_NPROC_PER_NODE | IN("auto", "gpu", "1")
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata:
  name: rt
spec:
  mlPolicy:
    numNodes: 1
    torch: {}
  template:
    spec:
      replicatedJobs:
      - name: node
        template:
          metadata:
            labels:
              trainer.kubeflow.org/trainjob-ancestor-step: trainer
          spec:
            template:
              spec:
                containers:
                - name: node
                  image: busybox:1.37
                  command:
                  - sleep
                  - '600'
---
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: job
spec:
  runtimeRef:
    name: rt
    kind: TrainingRuntime
  trainer:
    resourcesPerNode:
      limits:
        cpu: 8
        nvidia.com/mig-1g.10gb: 1
