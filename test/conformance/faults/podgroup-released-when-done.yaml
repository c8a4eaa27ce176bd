# then: Once the TrainJob is Complete its PodGroup is deleted and stays deleted.
# expect: accept
# check: .podgroup != null and (.jobs | length) > 0
# step: patch jobset job --subresource=status --type=merge -p '{"status":{"terminalState":"Completed","conditions":[{"type":"Completed","status":"True","reason":"AllJobsCompleted","message":"AllJobsCompleted","lastTransitionTime":"2099-01-01T00:00:00Z"}]}}'
# check: cond("Complete").status == "True" and .podgroup == null
# stays: .podgroup == null
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata:
  name: rt
spec:
  mlPolicy:
    numNodes: 1
    torch: {}
  podGroupPolicy:
    volcano: {}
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
                  - 'true'
                  resources:
                    requests:
                      cpu: 100m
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
