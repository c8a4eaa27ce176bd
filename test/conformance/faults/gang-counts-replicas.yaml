# then: minMember is 5: 2 node pods and 3 replicas of reader.
# expect: accept
# check: .podgroup.spec.minMember == 5
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata:
  name: rt
spec:
  mlPolicy:
    numNodes: 1
    torch: {}
  podGroupPolicy:
    coscheduling: {}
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
      - name: reader
        replicas: 3
        template:
          spec:
            template:
              spec:
                containers:
                - name: reader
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
