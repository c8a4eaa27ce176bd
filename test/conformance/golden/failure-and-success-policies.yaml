---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  labels:
    trainer.kubeflow.org/trainjob-uid: 00000000-0000-0000-0000-000000000001
  name: sturdy
  namespace: team
  ownerReferences:
  - apiVersion: trainer.kubeflow.org/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: TrainJob
    name: sturdy
    uid: 00000000-0000-0000-0000-000000000001
spec:
  failurePolicy:
    maxRestarts: 3
    restartStrategy: Recreate
    rules:
    - action: FailJobSet
      name: giveUp
      onJobFailureReasons:
      - PodFailurePolicy
      targetReplicatedJobs:
      - node
  replicatedJobs:
  - groupName: default
    name: node
    replicas: 1
    template:
      metadata:
        labels:
          trainer.kubeflow.org/trainjob-ancestor-step: trainer
      spec:
        backoffLimit: 0
        completions: 2
        parallelism: 2
        podFailurePolicy:
          rules:
          - action: FailJob
            onExitCodes:
              containerName: node
              operator: In
              values:
              - 42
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
                value: "1"
              - name: PET_NODE_RANK
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
              - name: PET_MASTER_ADDR
                value: sturdy-node-0-0.sturdy
              - name: PET_MASTER_PORT
                value: "29500"
              - name: KUBEFLOW_TRAINER_SERVER_URL
                value: https://kubernetes.default.svc/apis/trainer.kubeflow.org/v1alpha1/namespaces/team/trainjobs/sturdy/progress
              - name: KUBEFLOW_TRAINER_SERVER_CA_CERT
                value: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
              - name: KUBEFLOW_TRAINER_SERVER_TOKEN
                value: /var/run/secrets/kubernetes.io/serviceaccount/token
              image: registry.example.com/torch:2.9
              name: node
              ports:
              - containerPort: 29500
                protocol: TCP
              resources: {}
            restartPolicy: Never
  - groupName: default
    name: dashboard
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
            - image: registry.example.com/board:2
              name: board
              resources: {}
  successPolicy:
    operator: Any
    targetReplicatedJobs:
    - node
  suspend: false
  ttlSecondsAfterFinished: 3600
status:
  restarts: 0
