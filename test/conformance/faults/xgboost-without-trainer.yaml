# then: Container node has DMLC_NUM_WORKER=2, DMLC_TRACKER_URI=job-node-0-0.job, DMLC_TRACKER_PORT=29500 and DMLC_TASK_ID from the completion index.
# expect: accept
# check: vars("node") | .DMLC_NUM_WORKER == "2" and .DMLC_TRACKER_URI == "job-node-0-0.job" and .DMLC_TRACKER_PORT == "29500"
# check: vars("node").DMLC_TASK_ID.fieldRef.fieldPath | test("job-completion-index")
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata:
  name: rt
spec:
  mlPolicy:
    numNodes: 2
    xgboost: {}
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
