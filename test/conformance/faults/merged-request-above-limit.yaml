# then: The TrainJob is refused: the cpu request 8 exceeds the limit 2 inherited from the runtime, and the error says so.
# expect: reject resourcesPerNode(?=.*\bcpu\b)(?=.*[Ll]imit)
# step: get trainingruntime rt
# check: .job == null and .jobset == null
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
                      cpu: 1
                    limits:
                      cpu: 2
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
      requests:
        cpu: 8
