# then: Container node keeps requests cpu 2 and memory 1Gi from the runtime and gains a limit of 1 GPU.
# expect: accept
# check: (ctr("node").resources.requests | (.cpu | tostring) == "2" and .memory == "1Gi") and (ctr("node").resources.limits["nvidia.com/gpu"] | tostring) == "1"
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
                    requests:
                      cpu: 2
                      memory: 1Gi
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
        nvidia.com/gpu: 1
