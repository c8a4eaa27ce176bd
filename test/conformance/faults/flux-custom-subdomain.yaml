# then: Flux brokers connect to one another under the subdomain mesh, not under the job name.
# expect: accept
# check: .jobset.spec.network.subdomain == "mesh" and ([(ctr("node") | .command[]?, .args[]?, .env[]?.value), .configmaps[].data[]? | strings] | join("\n") | test("tcp://[^\\s\"]*\\.mesh[.:]") and (test("tcp://[^\\s\"]*\\.job[.:]") | not))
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
      network:
        subdomain: mesh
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
