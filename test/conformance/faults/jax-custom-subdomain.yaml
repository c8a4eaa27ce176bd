# then: JAX_COORDINATOR_ADDRESS is job-node-0-0.mesh:29500.
# expect: accept
# check: .jobset.spec.network.subdomain == "mesh" and vars("node").JAX_COORDINATOR_ADDRESS == "job-node-0-0.mesh:29500"
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata:
  name: rt
spec:
  mlPolicy:
    numNodes: 1
    jax: {}
  template:
    spec:
      network:
        subdomain: mesh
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
