# then: Job shards keeps parallelism 2 and completions 10.
# expect: accept
# check: rj("shards").template.spec | .parallelism == 2 and .completions == 10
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
      - name: shards
        template:
          spec:
            parallelism: 2
            completions: 10
            template:
              spec:
                containers:
                - name: shards
                  image: busybox:1.37
                  command:
                  - 'true'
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
    numNodes: 1
