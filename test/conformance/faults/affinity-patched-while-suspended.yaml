# then: Next, add a runtime patch with a node affinity and resume. Both updates are accepted and the job runs with that affinity (the inactive JobSet has to be replaced).
# expect: accept
# check: .jobset.spec.suspend == true
# step: patch trainjob job --type=merge -p '{"spec":{"runtimePatches":[{"manager":"example.com/user","trainingRuntimeSpec":{"template":{"spec":{"replicatedJobs":[{"name":"node","template":{"spec":{"template":{"spec":{"affinity":{"nodeAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":{"nodeSelectorTerms":[{"matchExpressions":[{"key":"pool","operator":"In","values":["a"]}]}]}}}}}}}}]}}}}]}}'
# step: patch trainjob job --type=merge -p '{"spec":{"suspend":false}}'
# check: .jobset != null and .jobset.spec.suspend != true and pod("node").affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].key == "pool"
# check: .jobs["job-node-0"].spec | .suspend != true and .template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].key == "pool"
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
    numNodes: 1
