# then: Next, add activeDeadlineSeconds 1 to the running TrainJob. A deadline needs no change to the JobSet, so the update is accepted and the deadline ends the job.
# expect: accept
# check: .jobset != null and .jobset.spec.suspend != true
# step: patch trainjob job --type=merge -p '{"spec":{"activeDeadlineSeconds":1}}'
# check: cond("Failed") | .status == "True" and .reason == "DeadlineExceeded"
# check: .jobset == null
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
