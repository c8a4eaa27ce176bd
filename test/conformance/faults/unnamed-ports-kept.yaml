# then: Container node lists all of 6006/TCP, 7007/TCP, 7007/UDP and 29500/TCP.
# expect: accept
# check: ["6006/TCP", "7007/TCP", "7007/UDP", "29500/TCP"] - [ctr("node").ports[]? | "\(.containerPort)/\(.protocol // "TCP")"] == []
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata:
  name: rt
spec:
  mlPolicy:
    numNodes: 1
    torch: {}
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
                  ports:
                  - containerPort: 6006
                  - containerPort: 7007
                    protocol: TCP
                  - containerPort: 7007
                    protocol: UDP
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
