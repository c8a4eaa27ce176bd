# then: DMLC_NUM_WORKER is 4 each of the four times the job is created; GPU memory and core resources are never read as a device count.
# expect: accept
# check: .job != null and .jobset.metadata.ownerReferences[0].uid == .job.metadata.uid and vars("node").DMLC_NUM_WORKER == "4"
# step: delete trainjob job --ignore-not-found
# check: .jobset == null and [.configmaps[].metadata.ownerReferences[]?] == []
# expect: accept
# check: .job != null and .jobset.metadata.ownerReferences[0].uid == .job.metadata.uid and vars("node").DMLC_NUM_WORKER == "4"
# step: delete trainjob job --ignore-not-found
# check: .jobset == null and [.configmaps[].metadata.ownerReferences[]?] == []
# expect: accept
# check: .job != null and .jobset.metadata.ownerReferences[0].uid == .job.metadata.uid and vars("node").DMLC_NUM_WORKER == "4"
# step: delete trainjob job --ignore-not-found
# check: .jobset == null and [.configmaps[].metadata.ownerReferences[]?] == []
# expect: accept
# check: .job != null and .jobset.metadata.ownerReferences[0].uid == .job.metadata.uid and vars("node").DMLC_NUM_WORKER == "4"
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata:
  name: rt
spec:
  mlPolicy:
    numNodes: 1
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
  trainer:
    numNodes: 2
    resourcesPerNode:
      limits:
        aliyun.com/gpu-mem: 16
        nvidia.com/gpu: 2
        nvidia.com/gpumem: 8000
        nvidia.com/gpucores: 50
