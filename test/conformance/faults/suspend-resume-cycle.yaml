# then: Set spec.suspend false, true, false. The JobSet follows each time, is never replaced (its generation keeps rising), and keeps its pod count, image and variables.
# expect: accept
# check: .jobset.spec.suspend == true and pods("node") == 2 and vars("node").A == "1" and vars("node").PET_NNODES == "2" and ctr("node").image == "busybox:1.37"
# step: patch trainjob job --type=merge -p '{"spec":{"suspend":false}}'
# check: .jobset != null and .jobset.spec.suspend != true and .jobset.metadata.generation >= 2
# step: patch trainjob job --type=merge -p '{"spec":{"suspend":true}}'
# check: .jobset.spec.suspend == true and .jobset.metadata.generation >= 3
# step: patch trainjob job --type=merge -p '{"spec":{"suspend":false}}'
# check: .jobset != null and .jobset.spec.suspend != true and .jobset.metadata.generation >= 4
# stays: .jobset != null and .jobset.spec.suspend != true and pods("node") == 2 and vars("node").A == "1" and vars("node").PET_NNODES == "2" and ctr("node").image == "busybox:1.37"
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
  suspend: true
  trainer:
    numNodes: 2
    env:
    - name: A
      value: '1'
