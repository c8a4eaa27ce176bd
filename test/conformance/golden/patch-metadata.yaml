---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  annotations:
    example.com/docs: runbook
    example.com/owner: ada
  labels:
    budget: shared
    team: vision
    trainer.kubeflow.org/trainjob-uid: 00000000-0000-0000-0000-000000000001
  name: tagged
  namespace: team
  ownerReferences:
  - apiVersion: trainer.kubeflow.org/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: TrainJob
    name: tagged
    uid: 00000000-0000-0000-0000-000000000001
spec:
  replicatedJobs:
  - groupName: default
    name: node
    replicas: 1
    template:
      metadata:
        annotations:
          example.com/ticket: ML-42
        labels:
          stage: final
          trainer.kubeflow.org/trainjob-ancestor-step: trainer
      spec:
        completions: 2
        parallelism: 2
        template:
          metadata:
            annotations:
              example.com/port: "9090"
              example.com/scrape: "yes"
            labels:
              app: trainer
              tier: high
          spec:
            containers:
            - command:
              - python
              - train.py
              env:
              - name: KUBEFLOW_TRAINER_SERVER_URL
                value: https://kubernetes.default.svc/apis/trainer.kubeflow.org/v1alpha1/namespaces/team/trainjobs/tagged/progress
              - name: KUBEFLOW_TRAINER_SERVER_CA_CERT
                value: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
              - name: KUBEFLOW_TRAINER_SERVER_TOKEN
                value: /var/run/secrets/kubernetes.io/serviceaccount/token
              image: registry.example.com/tools:4
              name: node
              resources: {}
  suspend: false
status:
  restarts: 0
