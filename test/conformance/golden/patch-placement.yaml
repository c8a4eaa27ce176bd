---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  labels:
    trainer.kubeflow.org/trainjob-uid: 00000000-0000-0000-0000-000000000001
  name: placed
  namespace: team
  ownerReferences:
  - apiVersion: trainer.kubeflow.org/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: TrainJob
    name: placed
    uid: 00000000-0000-0000-0000-000000000001
spec:
  replicatedJobs:
  - groupName: default
    name: prepare
    replicas: 1
    template:
      metadata: {}
      spec:
        completions: 1
        parallelism: 1
        template:
          metadata: {}
          spec:
            containers:
            - image: registry.example.com/tools:4
              name: prepare
              resources: {}
  - groupName: default
    name: node
    replicas: 1
    template:
      metadata:
        labels:
          trainer.kubeflow.org/trainjob-ancestor-step: trainer
      spec:
        completions: 2
        parallelism: 2
        template:
          metadata: {}
          spec:
            affinity:
              nodeAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  nodeSelectorTerms:
                  - matchExpressions:
                    - key: topology.kubernetes.io/zone
                      operator: In
                      values:
                      - a
                      - b
            containers:
            - command:
              - python
              - train.py
              env:
              - name: KUBEFLOW_TRAINER_SERVER_URL
                value: https://kubernetes.default.svc/apis/trainer.kubeflow.org/v1alpha1/namespaces/team/trainjobs/placed/progress
              - name: KUBEFLOW_TRAINER_SERVER_CA_CERT
                value: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
              - name: KUBEFLOW_TRAINER_SERVER_TOKEN
                value: /var/run/secrets/kubernetes.io/serviceaccount/token
              image: registry.example.com/tools:4
              name: node
              resources: {}
            nodeSelector:
              accelerator: h100
            schedulerName: bin-packer
            schedulingGates:
            - name: example.com/quota
            tolerations:
            - effect: NoSchedule
              key: nvidia.com/gpu
              operator: Exists
            - effect: NoExecute
              key: drain
              operator: Equal
              tolerationSeconds: 120
              value: soon
  suspend: false
status:
  restarts: 0
