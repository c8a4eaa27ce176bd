# then: Next, in one update, add a runtime patch with nodeSelector pool=a and set suspend false. It succeeds, and the JobSet is never unsuspended without the selector.
# expect: accept
# check: .jobset.spec.suspend == true
# step: patch trainjob job --type=merge -p '{"spec":{"suspend":false,"runtimePatches":[{"manager":"example.com/user","trainingRuntimeSpec":{"template":{"spec":{"replicatedJobs":[{"name":"node","template":{"spec":{"template":{"spec":{"nodeSelector":{"pool":"a"}}}}}}]}}}}]}}'
# stays: .jobset == null or .jobset.spec.suspend == true or pod("node").nodeSelector.pool == "a"
# check: .jobset != null and .jobset.spec.suspend != true and pod("node").nodeSelector.pool == "a"
# check: .jobs["job-node-0"].spec | .suspend != true and .template.spec.nodeSelector.pool == "a"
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
  suspend: true
  trainer:
    numNodes: 2
