# then: Next, update the running TrainJob to add spec.initializer: refused at spec.initializer, since the running JobSet cannot follow.
# expect: accept
# check: .jobset != null and .jobset.spec.suspend != true
# refuse: spec\.initializer\b patch trainjob job --type=merge -p '{"spec":{"initializer":{"dataset":{"storageUri":"s3://bucket/data"}}}}'
# stays: .job != null and .job.spec.initializer.dataset == null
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
          metadata:
            labels:
              trainer.kubeflow.org/trainjob-ancestor-step: dataset-initializer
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
