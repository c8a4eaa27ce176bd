# then: After about 10 seconds the TrainJob is Failed with reason DeadlineExceeded, and the JobSet is gone and stays gone.
# expect: accept
# step: wait --for=create jobset/job --timeout=10s
# step: wait --for=condition=Failed trainjob/job --timeout=30s
# check: cond("Failed") | .status == "True" and .reason == "DeadlineExceeded"
# check: (cond("Failed").lastTransitionTime | fromdate) - (.job.metadata.creationTimestamp | fromdate) >= 9
# check: .jobset == null
# stays: .jobset == null and cond("Failed").status == "True"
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
  activeDeadlineSeconds: 10
  trainer:
    numNodes: 1
