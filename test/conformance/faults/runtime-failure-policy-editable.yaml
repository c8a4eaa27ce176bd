# then: Next, change maxRestarts in rt to 5: the update succeeds and this job keeps 1.
# expect: accept
# check: .jobset.spec.failurePolicy.maxRestarts == 1
# step: patch trainingruntime rt --type=merge -p '{"spec":{"template":{"spec":{"failurePolicy":{"maxRestarts":5}}}}}'
# prints: ^5$ get trainingruntime rt -o jsonpath={.spec.template.spec.failurePolicy.maxRestarts}
# stays: .jobset.spec.failurePolicy.maxRestarts == 1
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
      failurePolicy:
        maxRestarts: 1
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
    numNodes: 1
