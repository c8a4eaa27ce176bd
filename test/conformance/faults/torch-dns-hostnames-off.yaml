# then: The nodes may meet through a Service or rendezvous of their own, so both are accepted (a warning is fine) and DNS host names stay off.
# expect: accept
# check: pods("node") == 2 and .jobset.spec.network.enableDNSHostnames == false
# check: (.jobs | length) > 0
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata:
  name: rt
spec:
  mlPolicy:
    numNodes: 2
    torch: {}
  template:
    spec:
      network:
        enableDNSHostnames: false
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
