# then: Next, update the running TrainJob to add spec.trainer with numNodes 4: refused at spec.trainer, since the running JobSet cannot follow.
# expect: accept
# check: .jobset != null and .jobset.spec.suspend != true
# refuse: spec\.trainer\b patch trainjob job --type=merge -p '{"spec":{"trainer":{"numNodes":4}}}'
# stays: .job.spec.trainer.numNodes == null and pods("node") == 1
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
