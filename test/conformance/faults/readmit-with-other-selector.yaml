# then: Resume, suspend, wait until inactive, swap the patch selector for zone=b, resume. The JobSet and its child Jobs select only zone=b.
# expect: accept
# check: .jobset.spec.suspend == true
# step: patch trainjob job --type=merge -p '{"spec":{"suspend":false}}'
# check: .jobs["job-node-0"].spec | .suspend != true and .template.spec.nodeSelector == {"pool": "a"}
# check: .job.status.jobsStatus | any(.active == 1)
# step: patch trainjob job --type=merge -p '{"spec":{"suspend":true}}'
# check: .jobset.spec.suspend == true and (.job.status.jobsStatus // [] | all((.active // 0) == 0))
# step: patch trainjob job --type=merge -p '{"spec":{"runtimePatches":[{"manager":"example.com/user","trainingRuntimeSpec":{"template":{"spec":{"replicatedJobs":[{"name":"node","template":{"spec":{"template":{"spec":{"nodeSelector":{"zone":"b"}}}}}}]}}}}]}}'
# step: patch trainjob job --type=merge -p '{"spec":{"suspend":false}}'
# check: .jobset != null and .jobset.spec.suspend != true and pod("node").nodeSelector == {"zone": "b"}
# check: .jobs["job-node-0"].spec | .suspend != true and .template.spec.nodeSelector == {"zone": "b"}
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
  runtimePatches:
  - manager: example.com/user
    trainingRuntimeSpec:
      template:
        spec:
          replicatedJobs:
          - name: node
            template:
              spec:
                template:
                  spec:
                    nodeSelector:
                      pool: a
