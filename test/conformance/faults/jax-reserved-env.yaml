# then: Overriding a JAX variable is accepted (a warning is fine): the value given wins, appears once, and the other variables are still set.
# expect: accept
# check: [ctr("node").env[] | select(.name == "JAX_COORDINATOR_ADDRESS") | .value] == ["job-node-0-0.job:1234"]
# check: vars("node").JAX_NUM_PROCESSES == "2"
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
    env:
    - name: JAX_COORDINATOR_ADDRESS
      value: job-node-0-0.job:1234
