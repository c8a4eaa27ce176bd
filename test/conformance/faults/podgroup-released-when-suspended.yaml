# then: Once the TrainJob is suspended its PodGroup is deleted; a resume creates it again no later than the Job starts.
# expect: accept
# check: .podgroup != null and (.jobs | length) > 0
# step: patch trainjob job --type=merge -p '{"spec":{"suspend":true}}'
# check: .jobset.spec.suspend == true and .podgroup == null
# stays: .podgroup == null
# step: patch trainjob job --type=merge -p '{"spec":{"suspend":false}}'
# check: .jobset != null and .jobset.spec.suspend != true and .podgroup.spec.minMember == 2 and .jobs["job-node-0"].spec.suspend != true and .podgroup.metadata.creationTimestamp <= .jobs["job-node-0"].status.startTime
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
