# then: The pod template tolerates only from-patch. The list is atomic in the API and fixed Kueue sends the whole merged list. A warning that from-runtime is dropped is fine.
# expect: accept
# check: [pod("node").tolerations[].key] == ["from-patch"]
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
                tolerations:
                - key: from-runtime
                  operator: Exists
                  effect: NoSchedule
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
  suspend: true
  runtimePatches:
  - manager: example.com/user
    trainingRuntimeSpec:
      template:
        spec:
          replicatedJobs:
          - name: node
            template:
              spec:
                template:
                  spec:
                    tolerations:
                    - key: from-patch
                      operator: Exists
                      effect: NoSchedule
