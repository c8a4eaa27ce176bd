# then: The runtime is refused: no earlier job is called fetch.
# expect: reject dependsOn.*(\.name|\bfetch\b)
# refuse: NotFound get trainingruntime rt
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
      - name: dataset-initializer
        template:
          metadata:
            labels:
              trainer.kubeflow.org/trainjob-ancestor-step: dataset-initializer
          spec:
            template:
              spec:
                volumes:
                - name: initializer
                  emptyDir: {}
                containers:
                - name: dataset-initializer
                  image: busybox:1.37
                  command:
                  - 'true'
                  volumeMounts:
                  - name: initializer
                    mountPath: /workspace
      - name: node
        dependsOn:
        - name: fetch
          status: Complete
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
