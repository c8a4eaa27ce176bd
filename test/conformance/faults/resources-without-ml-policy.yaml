# then: Container node requests cpu 2 and the job has parallelism 2.
# kueue: Kueue sizes quota with upstream's renderer, so this result differs from what Kueue reserves.
# expect: accept
# check: (ctr("node").resources.requests.cpu | tostring) == "2" and pods("node") == 2
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata:
  name: rt
spec:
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
    resourcesPerNode:
      requests:
        cpu: 2
