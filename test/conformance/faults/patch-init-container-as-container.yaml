# then: The TrainJob is refused: prep is an init container, not a regular one.
# expect: reject runtimePatches.*(\bprep\b|\.containers\[0\])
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
                initContainers:
                - name: prep
                  image: busybox:1.37
                  command:
                  - 'true'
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
  runtimePatches:
  - manager: example.com/user
    trainingRuntimeSpec:
      template:
        spec:
          replicatedJobs:
          - name: node
            template:
              spec:
                template:
                  spec:
                    containers:
                    - name: prep
                      env:
                      - name: A
                        value: '1'
