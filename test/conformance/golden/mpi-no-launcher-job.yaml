# Warning: spec.runtimeRef: no job "launcher" has a container "node", so nothing gets the hostfile and MPI's variables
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
      metadata: {}
      spec:
        completions: 2
        parallelism: 2
        template:
          metadata: {}
          spec:
            containers:
            - command:
              - sleep
              - "600"
              image: busybox:1.37
              name: node
              resources: {}
              volumeMounts:
              - mountPath: /root/.ssh
                name: mpi-ssh-auth
            volumes:
            - name: mpi-ssh-auth
              secret:
                defaultMode: 256
                items:
                - key: ssh-privatekey
                  mode: 256
                  path: id_rsa
                - key: ssh-publickey
                  mode: 420
                  path: id_rsa.pub
                - key: ssh-publickey
                  mode: 420
                  path: authorized_keys
                secretName: job-mpi-ssh-auth
  - groupName: default
    name: driver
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
              - name: KUBEFLOW_TRAINER_SERVER_URL
                value: https://kubernetes.default.svc/apis/trainer.kubeflow.org/v1alpha1/namespaces/team/trainjobs/job/progress
              - name: KUBEFLOW_TRAINER_SERVER_CA_CERT
                value: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
              - name: KUBEFLOW_TRAINER_SERVER_TOKEN
                value: /var/run/secrets/kubernetes.io/serviceaccount/token
              image: busybox:1.37
              name: node
              resources: {}
  suspend: false
status:
  restarts: 0
---
apiVersion: v1
data:
  hostfile: |
    job-node-0-0.job slots=1
    job-node-0-1.job slots=1
kind: ConfigMap
metadata:
  labels:
    trainer.kubeflow.org/trainjob-uid: 00000000-0000-0000-0000-000000000001
  name: job-mpi-hostfile
  namespace: team
  ownerReferences:
  - apiVersion: trainer.kubeflow.org/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: TrainJob
    name: job
    uid: 00000000-0000-0000-0000-000000000001
---
apiVersion: v1
immutable: true
kind: Secret
metadata:
  labels:
    trainer.kubeflow.org/trainjob-uid: 00000000-0000-0000-0000-000000000001
  name: job-mpi-ssh-auth
  namespace: team
  ownerReferences:
  - apiVersion: trainer.kubeflow.org/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: TrainJob
    name: job
    uid: 00000000-0000-0000-0000-000000000001
type: kubernetes.io/ssh-auth
