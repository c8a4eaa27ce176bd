# then: No job carries the trainer step label and the TrainJob gives no count. Both are accepted, and the node job keeps its 4 pods in spite of mlPolicy.numNodes 1. The launcher is a node, so the hostfile has 5 lines.
# expect: accept
# check: pods("launcher") == 1 and rj("launcher").template.spec.completions == 1 and pods("node") == 4 and rj("node").template.spec.completions == 4
# check: (hosts | sort) == ["job-launcher-0-0.job slots=1", "job-node-0-0.job slots=1", "job-node-0-1.job slots=1", "job-node-0-2.job slots=1", "job-node-0-3.job slots=1"]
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
            parallelism: 4
      - name: launcher
        dependsOn:
        - name: node
          status: Ready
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
---
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: job
spec:
  runtimeRef:
    name: rt
    kind: TrainingRuntime
