---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  labels:
    trainer.kubeflow.org/trainjob-uid: 00000000-0000-0000-0000-000000000001
  name: speech
  namespace: team
  ownerReferences:
  - apiVersion: trainer.kubeflow.org/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: TrainJob
    name: speech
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
        completions: 2
        parallelism: 2
        template:
          metadata: {}
          spec:
            containers:
            - command:
              - torchrun
              - train.py
              env:
              - name: PET_NNODES
                value: "2"
              - name: PET_NPROC_PER_NODE
                value: auto
              - name: PET_NODE_RANK
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
              - name: PET_MASTER_ADDR
                value: speech-node-0-0.speech
              - name: PET_MASTER_PORT
                value: "29500"
              - name: KUBEFLOW_TRAINER_SERVER_URL
                value: https://kubernetes.default.svc/apis/trainer.kubeflow.org/v1alpha1/namespaces/team/trainjobs/speech/progress
              - name: KUBEFLOW_TRAINER_SERVER_CA_CERT
                value: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
              - name: KUBEFLOW_TRAINER_SERVER_TOKEN
                value: /var/run/secrets/kubernetes.io/serviceaccount/token
              image: registry.example.com/torch:2.9
              name: node
              ports:
              - containerPort: 29500
                protocol: TCP
              resources:
                limits:
                  nvidia.com/gpu: "2"
            - env:
              - name: PET_NNODES
                value: "2"
              - name: PET_NPROC_PER_NODE
                value: auto
              - name: PET_NODE_RANK
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
              - name: PET_MASTER_ADDR
                value: speech-node-0-0.speech
              - name: PET_MASTER_PORT
                value: "29500"
              - name: KUBEFLOW_TRAINER_SERVER_URL
                value: https://kubernetes.default.svc/apis/trainer.kubeflow.org/v1alpha1/namespaces/team/trainjobs/speech/progress
              - name: KUBEFLOW_TRAINER_SERVER_CA_CERT
                value: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
              - name: KUBEFLOW_TRAINER_SERVER_TOKEN
                value: /var/run/secrets/kubernetes.io/serviceaccount/token
              image: registry.example.com/watchdog:2
              name: watchdog
              resources: {}
            - env:
              - name: KUBEFLOW_TRAINER_SERVER_URL
                value: https://kubernetes.default.svc/apis/trainer.kubeflow.org/v1alpha1/namespaces/team/trainjobs/speech/progress
              - name: KUBEFLOW_TRAINER_SERVER_CA_CERT
                value: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
              - name: KUBEFLOW_TRAINER_SERVER_TOKEN
                value: /var/run/secrets/kubernetes.io/serviceaccount/token
              image: registry.example.com/shipper:1
              name: logs
              resources: {}
            initContainers:
            - env:
              - name: PET_NNODES
                value: "2"
              - name: PET_NPROC_PER_NODE
                value: auto
              - name: PET_NODE_RANK
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
              - name: PET_MASTER_ADDR
                value: speech-node-0-0.speech
              - name: PET_MASTER_PORT
                value: "29500"
              image: registry.example.com/netcheck:3
              name: preflight
              resources: {}
  suspend: false
status:
  restarts: 0
