# then: Container node keeps resources.claims [accel] and gains the memory limit.
# expect: accept
# check: ctr("node").resources | [.claims[]?.name] == ["accel"] and .limits.memory == "1Gi"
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
                resourceClaims:
                - name: accel
                  resourceClaimTemplateName: accel
                containers:
                - name: node
                  image: busybox:1.37
                  command:
                  - sleep
                  - '600'
                  resources:
                    claims:
                    - name: accel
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
        memory: 1Gi
