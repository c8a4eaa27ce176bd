---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  labels:
    trainer.kubeflow.org/trainjob-uid: 00000000-0000-0000-0000-000000000001
  name: sweep
  namespace: team
  ownerReferences:
  - apiVersion: trainer.kubeflow.org/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: TrainJob
    name: sweep
    uid: 00000000-0000-0000-0000-000000000001
spec:
  replicatedJobs:
  - groupName: default
    name: node
    replicas: 1
    template:
      metadata:
        labels:
          trainer.kubeflow.org/trainjob-ancestor-step: trainer
      spec:
        completions: 4
        parallelism: 4
        template:
          metadata: {}
          spec:
            containers:
            - args:
              - --trials
              - "20"
              command:
              - python
              - sweep.py
              env:
              - name: LOG_LEVEL
                value: debug
              - name: REGION
                value: north
              - name: KUBEFLOW_TRAINER_SERVER_URL
                value: https://kubernetes.default.svc/apis/trainer.kubeflow.org/v1alpha1/namespaces/team/trainjobs/sweep/progress
              - name: KUBEFLOW_TRAINER_SERVER_CA_CERT
                value: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
              - name: KUBEFLOW_TRAINER_SERVER_TOKEN
                value: /var/run/secrets/kubernetes.io/serviceaccount/token
              - name: API_KEY
                valueFrom:
                  secretKeyRef:
                    key: key
                    name: tracker
              - name: PROFILE
                valueFrom:
                  configMapKeyRef:
                    key: profile
                    name: settings
                    optional: true
              - name: POD_IP
                valueFrom:
                  fieldRef:
                    fieldPath: status.podIP
              image: registry.example.com/sweep:7
              name: node
              resources: {}
            - env:
              - name: KUBEFLOW_TRAINER_SERVER_URL
                value: https://kubernetes.default.svc/apis/trainer.kubeflow.org/v1alpha1/namespaces/team/trainjobs/sweep/progress
              - name: KUBEFLOW_TRAINER_SERVER_CA_CERT
                value: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
              - name: KUBEFLOW_TRAINER_SERVER_TOKEN
                value: /var/run/secrets/kubernetes.io/serviceaccount/token
              image: registry.example.com/shipper:1
              name: logs
              resources: {}
  suspend: false
status:
  restarts: 0
