---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  labels:
    trainer.kubeflow.org/trainjob-uid: 00000000-0000-0000-0000-000000000001
  name: job
  namespace: team
  ownerReferences:
  - apiVersion: trainer.kubeflow.org/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: TrainJob
    name: job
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
        completions: 1
        parallelism: 1
        template:
          metadata: {}
          spec:
            containers:
            - command:
              - sleep
              - "600"
              env:
              - name: PET_NNODES
                value: "1"
              - name: PET_NPROC_PER_NODE
                value: "1"
              - name: PET_NODE_RANK
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
              - name: PET_MASTER_ADDR
                value: job-node-0-0.job
              - name: PET_MASTER_PORT
                value: "29500"
              - name: KUBEFLOW_TRAINER_SERVER_URL
                value: https://kubernetes.default.svc/apis/trainer.kubeflow.org/v1alpha1/namespaces/team/trainjobs/job/progress
              - name: KUBEFLOW_TRAINER_SERVER_CA_CERT
                value: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
              - name: KUBEFLOW_TRAINER_SERVER_TOKEN
                value: /var/run/secrets/kubernetes.io/serviceaccount/token
              image: busybox:1.37
              name: node
              ports:
              - containerPort: 29500
                protocol: TCP
              resources: {}
  suspend: false
status:
  restarts: 0
