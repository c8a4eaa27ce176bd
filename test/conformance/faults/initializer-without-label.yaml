# then: No job carries the dataset-initializer step label. The job may fetch its data by itself, so the TrainJob is accepted (a warning that the URI goes nowhere is fine) and both jobs are created.
# expect: accept
# check: pods("dataset-initializer") == 1 and pods("node") == 1
# check: (.jobs | length) > 0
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
        - name: dataset-initializer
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
  initializer:
    dataset:
      storageUri: s3://bucket/data
