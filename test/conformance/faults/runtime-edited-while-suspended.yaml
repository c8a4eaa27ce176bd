# then: Next, change the image in rt to busybox:1.36 and resume. The JobSet resumes with busybox:1.37.
# expect: accept
# check: .jobset.spec.suspend == true
# step: patch trainingruntime rt --type=json -p '[{"op":"replace","path":"/spec/template/spec/replicatedJobs/0/template/spec/template/spec/containers/0/image","value":"busybox:1.36"}]'
# step: patch trainjob job --type=merge -p '{"spec":{"suspend":false}}'
# check: .jobset != null and .jobset.spec.suspend != true
# stays: .jobset != null and .jobset.spec.suspend != true and ctr("node").image == "busybox:1.37"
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
