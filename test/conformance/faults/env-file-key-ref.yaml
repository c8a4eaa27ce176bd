# then: EPOCHS reaches container node with its fileKeyRef intact.
# expect: accept
# check: vars("node").EPOCHS.fileKeyRef == {"volumeName": "conf", "path": "run.env", "key": "EPOCHS", "optional": true}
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
                volumes:
                - name: conf
                  emptyDir: {}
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
    env:
    - name: EPOCHS
      valueFrom:
        fileKeyRef:
          volumeName: conf
          path: run.env
          key: EPOCHS
          optional: true
