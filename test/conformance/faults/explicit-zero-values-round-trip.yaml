# then: Next, send an update with suspend false that leaves out the empty env value and readOnly false, as a typed Go client does. It succeeds and the JobSet resumes.
# expect: accept
# check: .jobset.spec.suspend == true
# step: patch trainjob job --type=json -p '[{"op":"replace","path":"/spec/suspend","value":false},{"op":"replace","path":"/spec/trainer/env/0","value":{"name":"EMPTY"}},{"op":"replace","path":"/spec/runtimePatches/0/trainingRuntimeSpec/template/spec/replicatedJobs/0/template/spec/template/spec/containers/0/volumeMounts/0","value":{"name":"data","mountPath":"/data"}}]'
# check: .jobset != null and .jobset.spec.suspend != true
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
    env:
    - name: EMPTY
      value: ''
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
                    volumes:
                    - name: data
                      emptyDir: {}
                    containers:
                    - name: node
                      volumeMounts:
                      - name: data
                        mountPath: /data
                        readOnly: false
