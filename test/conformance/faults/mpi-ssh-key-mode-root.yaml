# then: The pods run as root with no fsGroup, so id_rsa is mounted with no group or other bits (0600 or 0400); ssh refuses a group-readable key that its own user owns.
# expect: accept
# check: [pod("launcher").volumes[] | (.secret // .projected // empty) | (.defaultMode // 420) as $mode | (.items[]?, .sources[]?.secret.items[]?) | select(.path == "id_rsa") | .mode // $mode] | length > 0 and all(IN(256, 384))
# check: [pod("node").volumes[] | (.secret // .projected // empty) | (.defaultMode // 420) as $mode | (.items[]?, .sources[]?.secret.items[]?) | select(.path == "id_rsa") | .mode // $mode] | length > 0 and all(IN(256, 384))
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata:
  name: rt
spec:
  mlPolicy:
    numNodes: 1
    mpi: {}
  template:
    spec:
      successPolicy:
        operator: All
        targetReplicatedJobs:
        - launcher
      replicatedJobs:
      - name: node
        template:
          spec:
            template:
              spec:
                securityContext:
                  runAsUser: 0
                containers:
                - name: node
                  image: busybox:1.37
                  command:
                  - sleep
                  - '600'
      - name: launcher
        template:
          metadata:
            labels:
              trainer.kubeflow.org/trainjob-ancestor-step: trainer
          spec:
            template:
              spec:
                securityContext:
                  runAsUser: 0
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
