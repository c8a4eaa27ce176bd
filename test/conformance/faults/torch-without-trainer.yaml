# then: Container node has PET_NNODES=2, PET_NPROC_PER_NODE=1, PET_NODE_RANK from the completion index, PET_MASTER_ADDR=job-node-0-0.job, PET_MASTER_PORT=29500 and port 29500.
# expect: accept
# check: vars("node") | .PET_NNODES == "2" and .PET_NPROC_PER_NODE == "1" and .PET_MASTER_ADDR == "job-node-0-0.job" and .PET_MASTER_PORT == "29500"
# check: (vars("node").PET_NODE_RANK.fieldRef.fieldPath | test("job-completion-index")) and (ctr("node").ports | any(.containerPort == 29500))
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata:
  name: rt
spec:
  mlPolicy:
    numNodes: 2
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
