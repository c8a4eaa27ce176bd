# then: No JobSet or other child is created, no status is written, and status written by another client is kept.
# expect: accept
# stays: .job != null and .jobset == null and .podgroup == null and (.job.status // {}) == {} and ([.configmaps[], .secrets[] | .metadata.ownerReferences[]?] == [])
# step: patch trainjob job --subresource=status --type=merge -p '{"status":{"jobsStatus":[{"name":"node","ready":1,"succeeded":0,"failed":0,"active":1,"suspended":0}]}}'
# stays: .jobset == null and .job.status.jobsStatus[0].active == 1 and (.job.status.conditions // []) == []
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
  managedBy: kueue.x-k8s.io/multikueue
  trainer:
    numNodes: 2
