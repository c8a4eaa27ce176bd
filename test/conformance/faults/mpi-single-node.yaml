# then: Exactly one pod runs, the launcher. The hostfile has the one line job-launcher-0-0.job slots=1, and the launcher is not left waiting on the empty worker job.
# kueue: Kueue sizes quota with upstream's renderer, so this result differs from what Kueue reserves.
# expect: accept
# check: pods("launcher") == 1 and pods("node") == 0
# check: hosts == ["job-launcher-0-0.job slots=1"]
# check: .jobs["job-launcher-0"] != null and .jobs["job-launcher-0"].spec.suspend != true
# stays: (.job.status.conditions // []) == []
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
    numNodes: 1
