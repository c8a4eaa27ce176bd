# then: Patching init containers, in any order, leaves them in the runtime's order, which is the order they run in.
# expect: accept
# check: [pod("node").initContainers[].name] == ["fetch", "unpack", "verify"]
# check: vars("node"; "fetch").MIRROR == "eu" and vars("node"; "verify").STRICT == "1"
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
          spec:
            template:
              spec:
                initContainers:
                - {name: fetch, image: "busybox:1.37"}
                - {name: unpack, image: "busybox:1.37"}
                - {name: verify, image: "busybox:1.37"}
                containers:
                - {name: node, image: "busybox:1.37"}
---
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: job
spec:
  runtimeRef: {name: rt, kind: TrainingRuntime}
  runtimePatches:
  - manager: example.com/team
    trainingRuntimeSpec:
      template:
        spec:
          replicatedJobs:
          - name: node
            template:
              spec:
                template:
                  spec:
                    initContainers:
                    - {name: verify, env: [{name: STRICT, value: "1"}]}
                    - {name: fetch, env: [{name: MIRROR, value: eu}]}
