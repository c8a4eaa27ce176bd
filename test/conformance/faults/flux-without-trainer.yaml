# then: The node job has parallelism and completions 3, the Flux entrypoint uses -N 3 -n 3, and it wraps the runtime command.
# expect: accept
# check: pods("node") == 3 and rj("node").template.spec.completions == 3
# check: [(ctr("node") | .command[]?, .args[]?, .env[]?.value), .configmaps[].data[]? | strings] | join("\n") | test("(-N ?|--nodes[= ])3\\b") and test("(-n ?|--ntasks[= ])3\\b")
# check: [ctr("node") | .command[]?, .args[]?] | .[0] != "sleep" and (join(" ") | test("\\bsleep\\W+600\\W*$"))
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata:
  name: rt
spec:
  mlPolicy:
    numNodes: 3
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
