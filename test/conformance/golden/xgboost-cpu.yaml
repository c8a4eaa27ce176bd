---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  labels:
    trainer.kubeflow.org/trainjob-uid: 00000000-0000-0000-0000-000000000001
  name: churn
  namespace: team
  ownerReferences:
  - apiVersion: trainer.kubeflow.org/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: TrainJob
    name: churn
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
        completions: 3
        parallelism: 3
        template:
          metadata: {}
          spec:
            containers:
            - command:
              - python
              - train.py
              env:
              - name: DMLC_TRACKER_URI
                value: churn-node-0-0.churn
              - name: DMLC_TRACKER_PORT
                value: "29500"
              - name: DMLC_TASK_ID
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
              - name: DMLC_NUM_WORKER
                value: "3"
              - name: KUBEFLOW_TRAINER_SERVER_URL
                value: https://kubernetes.default.svc/apis/trainer.kubeflow.org/v1alpha1/namespaces/team/trainjobs/churn/progress
              - name: KUBEFLOW_TRAINER_SERVER_CA_CERT
                value: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
              - name: KUBEFLOW_TRAINER_SERVER_TOKEN
                value: /var/run/secrets/kubernetes.io/serviceaccount/token
              - name: OMP_NUM_THREADS
                value: "8"
              image: registry.example.com/xgboost:3
              name: node
              ports:
              - containerPort: 29500
                protocol: TCP
              resources:
                requests:
                  cpu: "8"
  suspend: false
status:
  restarts: 0
