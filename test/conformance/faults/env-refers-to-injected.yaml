# then: PET_NNODES comes before WORLD in the env list, so the kubelet expands WORLD to 2.
# expect: accept
# check: vars("node").PET_NNODES == "2" and (vars("node").WORLD == "2" or (vars("node").WORLD == "$(PET_NNODES)" and ([ctr("node").env[].name] | index(["PET_NNODES"]) < index(["WORLD"]))))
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
  trainer:
    numNodes: 2
    env:
    - name: WORLD
      value: $(PET_NNODES)
