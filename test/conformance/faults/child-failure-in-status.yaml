# then: With JobSet creation blocked by a quota, the TrainJob shows a condition other than Complete, Failed or Suspended that carries the error; it goes away and the job runs once the block is lifted.
# before: create quota block --hard=count/jobsets.jobset.x-k8s.io=0
# prints: used get quota block -o jsonpath={.status}
# expect: accept
# check: .job.status.conditions // [] | any((.type | IN("Complete", "Failed", "Suspended") | not) and (.message | test("quota")))
# stays: cond("Failed").status != "True" and cond("Complete").status != "True" and cond("Suspended").status != "True"
# step: delete quota block
# step: wait --for=create jobset/job --timeout=60s
# check: .jobset != null and .jobset.spec.suspend != true and (.job.status.conditions // []) == []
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
