# then: The empty string, which the schema allows, means OpenMPI: the JobSet and a 2-line hostfile are created.
# expect: accept
# check: pods("launcher") == 1 and rj("launcher").template.spec.completions == 1 and pods("node") == 2 and rj("node").template.spec.completions == 2
# check: (hosts | sort) == ["job-node-0-0.job slots=1", "job-node-0-1.job slots=1"]
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata:
  name: rt
spec:
  mlPolicy:
    numNodes: 1
    mpi:
      mpiImplementation: ''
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
    numNodes: 2
