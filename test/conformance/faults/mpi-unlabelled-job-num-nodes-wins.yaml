# then: No job carries the trainer step label, but the TrainJob's 3 nodes still win over the node job's parallelism 4: 1 launcher pod, 2 worker pods and 3 hostfile lines.
# expect: accept
# check: pods("launcher") == 1 and rj("launcher").template.spec.completions == 1 and pods("node") == 2 and rj("node").template.spec.completions == 2
# check: (hosts | sort) == ["job-launcher-0-0.job slots=1", "job-node-0-0.job slots=1", "job-node-0-1.job slots=1"]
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
  trainer:
    numNodes: 3
