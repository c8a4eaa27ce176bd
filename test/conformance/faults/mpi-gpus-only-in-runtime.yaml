# then: Both hostfile lines (launcher and one worker) say slots=4 and OMPI_MCA_orte_set_default_slots is 4.
# expect: accept
# check: pods("launcher") == 1 and rj("launcher").template.spec.completions == 1 and pods("node") == 1 and rj("node").template.spec.completions == 1
# check: (hosts | sort) == ["job-launcher-0-0.job slots=4", "job-node-0-0.job slots=4"]
# check: vars("launcher").OMPI_MCA_orte_set_default_slots == "4"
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
                  resources:
                    limits:
                      nvidia.com/gpu: 4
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
                  resources:
                    limits:
                      nvidia.com/gpu: 4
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
        memory: 2Gi
