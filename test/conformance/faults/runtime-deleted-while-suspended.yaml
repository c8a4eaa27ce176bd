# then: Next, delete rt. Labelling the TrainJob, removing a finalizer from it and resuming it all succeed, and it runs as first admitted.
# expect: accept
# check: .jobset.spec.suspend == true
# step: patch trainjob job --type=merge -p '{"metadata":{"finalizers":["example.com/hold"]}}'
# step: delete trainingruntime rt --ignore-not-found --timeout=10s
# step: patch trainjob job --type=merge -p '{"metadata":{"finalizers":null}}'
# step: label trainjob job team=a --overwrite
# step: patch trainjob job --type=merge -p '{"spec":{"suspend":false}}'
# check: .jobset != null and .jobset.spec.suspend != true and ctr("node").image == "busybox:1.37" and vars("node").PET_NNODES == "1"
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
    numNodes: 1
