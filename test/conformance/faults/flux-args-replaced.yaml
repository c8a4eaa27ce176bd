# then: The wrapped program gets exactly train --steps 7; the runtime args appear nowhere on the container.
# expect: accept
# check: [ctr("node") | .command[]?, .args[]?] | join(" ") | test("\\btrain\\W+--steps\\W+7\\W*$") and (test("\\b50\\b") | not)
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata:
  name: rt
spec:
  mlPolicy:
    numNodes: 1
    flux: {}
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
                  - train
                  args:
                  - --steps
                  - '50'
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
    args:
    - --steps
    - '7'
