# then: Limits hold 4 GPUs and 2Gi, and PET_NPROC_PER_NODE is auto (one process per GPU), not 1.
# expect: accept
# check: (ctr("node").resources.limits["nvidia.com/gpu"] | tostring) == "4" and ctr("node").resources.limits.memory == "2Gi"
# check: vars("node").PET_NPROC_PER_NODE | IN("auto", "gpu", "4")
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
                  resources:
                    limits:
                      nvidia.com/gpu: 4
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
    numNodes: 2
    resourcesPerNode:
      limits:
        memory: 2Gi
