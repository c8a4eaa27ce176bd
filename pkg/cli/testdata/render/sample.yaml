apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: llama
spec:
  runtimeRef:
    name: small-mpi
  trainer:
    numNodes: 2
---
apiVersion: trainer.kubeflow.org/v1alpha2
kind: ClusterTrainingRuntime
metadata:
  name: small-mpi
spec:
  mlPolicy:
    mpi: {}
  template:
    spec:
      replicatedJobs:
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
                  image: example.com/mpi:1
      - name: node
        template:
          spec:
            template:
              spec:
                containers:
                - name: node
                  image: example.com/mpi:1
