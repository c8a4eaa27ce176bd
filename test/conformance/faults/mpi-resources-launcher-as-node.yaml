# then: One launcher pod and two worker pods each have a limit of 2 GPUs; three hostfile lines say slots=2.
# expect: accept
# check: pods("launcher") == 1 and rj("launcher").template.spec.completions == 1 and pods("node") == 2 and rj("node").template.spec.completions == 2
# check: (hosts | sort) == ["job-launcher-0-0.job slots=2", "job-node-0-0.job slots=2", "job-node-0-1.job slots=2"]
# check: (ctr("launcher").resources.limits["nvidia.com/gpu"] | tostring) == "2" and (ctr("node").resources.limits["nvidia.com/gpu"] | tostring) == "2"
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata:
  name: rt
spec:
  mlPolicy:
    numNodes: 1
    mpi:
      runLauncherAsNode: true
  template:
    spec:
      successPolicy:
        operator: All
        targetReplicatedJobs:
        - launcher
      replicatedJobs:
      - name: node
        template:
          spec:
            template:
              spec:
                containers:
                - name: node
                  image: busybox:1.37
                  command:
                  - sleep
                  - '600'
      - name: launcher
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
    numNodes: 3
    resourcesPerNode:
      limits:
        nvidia.com/gpu: 2
