# then: The job runs and is not failed by its deadline.
# expect: accept
# check: .jobset != null and .jobset.spec.suspend != true
# stays: .jobset != null and .jobset.spec.suspend != true and cond("Failed").status != "True"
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
  activeDeadlineSeconds: 10000000000
  trainer:
    numNodes: 1
