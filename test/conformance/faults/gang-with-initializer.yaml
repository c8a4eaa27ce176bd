# then: The gang is the 2 node pods only: minMember 2, and the initializer pod is not in that PodGroup.
# expect: accept
# check: .podgroup.spec.minMember == 2
# check: rj("node").template.spec.template.metadata.labels["scheduling.x-k8s.io/pod-group"] == .podgroup.metadata.name and pods("dataset-initializer") == 1 and rj("dataset-initializer").template.spec.template.metadata.labels["scheduling.x-k8s.io/pod-group"] != .podgroup.metadata.name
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
      - name: dataset-initializer
        template:
          metadata:
            labels:
              trainer.kubeflow.org/trainjob-ancestor-step: dataset-initializer
          spec:
            template:
              spec:
                volumes:
                - name: initializer
                  emptyDir: {}
                containers:
                - name: dataset-initializer
                  image: busybox:1.37
                  command:
                  - 'true'
                  volumeMounts:
                  - name: initializer
                    mountPath: /workspace
      - name: node
        dependsOn:
        - name: dataset-initializer
          status: Complete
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
