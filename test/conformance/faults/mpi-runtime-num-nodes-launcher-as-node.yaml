# then: The runtime asks for 3 nodes and the TrainJob gives no count. The launcher is a node, so there is 1 launcher pod and there are 2 worker pods, with 3 hostfile lines.
# kueue: Kueue sizes quota with upstream's renderer, so this result differs from what Kueue reserves.
# expect: accept
# check: pods("launcher") == 1 and rj("launcher").template.spec.completions == 1 and pods("node") == 2 and rj("node").template.spec.completions == 2
# check: (hosts | sort) == ["job-launcher-0-0.job slots=1", "job-node-0-0.job slots=1", "job-node-0-1.job slots=1"]
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata:
  name: rt
spec:
  mlPolicy:
    numNodes: 3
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
        dependsOn:
        - name: node
          status: Ready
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
    command:
    - sleep
    - '5'
