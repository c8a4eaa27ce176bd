---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  annotations:
    scheduling.volcano.sh/queue-name: research
  labels:
    trainer.kubeflow.org/trainjob-uid: 00000000-0000-0000-0000-000000000001
  name: queued
  namespace: team
  ownerReferences:
  - apiVersion: trainer.kubeflow.org/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: TrainJob
    name: queued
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
          metadata:
            annotations:
              scheduling.k8s.io/group-name: queued
          spec:
            containers:
            - command:
              - torchrun
              - train.py
              env:
              - name: PET_NNODES
                value: "4"
              - name: PET_NPROC_PER_NODE
                value: auto
              - name: PET_NODE_RANK
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
              - name: PET_MASTER_ADDR
                value: queued-node-0-0.queued
              - name: PET_MASTER_PORT
                value: "29500"
              - name: KUBEFLOW_TRAINER_SERVER_URL
                value: https://kubernetes.default.svc/apis/trainer.kubeflow.org/v1alpha1/namespaces/team/trainjobs/queued/progress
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
                requests:
                  cpu: "8"
                  nvidia.com/gpu: "2"
            schedulerName: volcano
  suspend: false
status:
  restarts: 0
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata:
  labels:
    trainer.kubeflow.org/trainjob-uid: 00000000-0000-0000-0000-000000000001
  name: queued
  namespace: team
  ownerReferences:
  - apiVersion: trainer.kubeflow.org/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: TrainJob
    name: queued
    uid: 00000000-0000-0000-0000-000000000001
spec:
  minMember: 4
  minResources:
    cpu: "32"
    nvidia.com/gpu: "8"
  networkTopology:
    highestTierAllowed: 2
    mode: hard
  queue: research
