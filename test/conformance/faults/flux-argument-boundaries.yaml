# then: The wrapped program gets exactly three arguments: sh, -c and the whole string "echo one two". They reach the entrypoint apart or quoted, and it does not hand them to Flux through an unquoted variable.
# expect: accept
# check: [ctr("node") | .command[]?, .args[]?] | .[-3:] == ["sh", "-c", "echo one two"] or (.[-1] | test("sh\\W+-c\\W+['\"]echo one two['\"]$"))
# check: [(ctr("node") | .command[]?, .args[]?, .env[]?.value), .configmaps[].data[]? | strings] | join("\n") | split("\n") | map(select(test("flux (run|submit) ") and (test("^\\s*(echo|#)") | not))) | length > 0 and all(test("\\beval\\b") or (test(" \\$\\{?(\\w+|[@*])\\}?\\s*$") | not))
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
    numNodes: 1
    command:
    - sh
    - -c
    - echo one two
