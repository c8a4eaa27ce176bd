# then: The TrainJob becomes Complete. After the TTL removes the JobSet none is created again and Complete stays true.
# expect: accept
# check: (.jobs | length) > 0
# step: patch jobset job --subresource=status --type=merge -p '{"status":{"terminalState":"Completed","conditions":[{"type":"Completed","status":"True","reason":"AllJobsCompleted","message":"AllJobsCompleted","lastTransitionTime":"2099-01-01T00:00:00Z"}]}}'
# check: cond("Complete").status == "True"
# step: patch jobset job --subresource=status --type=merge -p '{"status":{"terminalState":"Completed","conditions":[{"type":"Completed","status":"True","reason":"AllJobsCompleted","message":"AllJobsCompleted","lastTransitionTime":"2020-01-01T00:00:00Z"}]}}'
# check: .jobset == null
# step: label trainjob job seen=yes --overwrite
# stays: .jobset == null and cond("Complete").status == "True"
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
      ttlSecondsAfterFinished: 5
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
                  - 'true'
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
