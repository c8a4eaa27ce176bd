# then: Flux flags are -N 2 -n 8 -g 1, since -g counts GPUs per task.
# expect: accept
# check: [(ctr("node") | .command[]?, .args[]?, .env[]?.value), .configmaps[].data[]? | strings] | join("\n") | test("(-N ?|--nodes[= ])2\\b") and test("(-n ?|--ntasks[= ])8\\b") and test("(-g ?|--gpus-per-task[= ])1\\b") and (test("(-g ?|--gpus-per-task[= ])4\\b") | not)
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
    numProcPerNode: 4
    resourcesPerNode:
      limits:
        nvidia.com/gpu: 4
