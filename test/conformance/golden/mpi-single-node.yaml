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
        completions: 0
        parallelism: 0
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
  - dependsOn:
    - name: node
      status: Ready
    groupName: default
    name: launcher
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
              - name: OMPI_MCA_orte_default_hostfile
                value: /etc/mpi/hostfile
              - name: OMPI_MCA_orte_keep_fqdn_hostnames
                value: "true"
              - name: OMPI_MCA_orte_set_default_slots
                value: "1"
              - name: OMPI_MCA_plm_rsh_args
                value: -o ConnectionAttempts=10
              - name: PRTE_MCA_prte_default_hostfile
                value: /etc/mpi/hostfile
              - name: PRTE_MCA_prte_keep_fqdn_hostnames
                value: "false"
              - name: PRTE_MCA_prte_set_default_slots
                value: "1"
              - name: PRTE_MCA_plm_ssh_args
                value: -o ConnectionAttempts=10
              - name: KUBEFLOW_TRAINER_SERVER_URL
                value: https://kubernetes.default.svc/apis/trainer.kubeflow.org/v1alpha1/namespaces/team/trainjobs/job/progress
              - name: KUBEFLOW_TRAINER_SERVER_CA_CERT
                value: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
              - name: KUBEFLOW_TRAINER_SERVER_TOKEN
                value: /var/run/secrets/kubernetes.io/serviceaccount/token
              image: busybox:1.37
              name: node
              resources: {}
              volumeMounts:
              - mountPath: /root/.ssh
                name: mpi-ssh-auth
              - mountPath: /etc/mpi
                name: mpi-hostfile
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
            - configMap:
                items:
                - key: hostfile
                  mode: 292
                  path: hostfile
                name: job-mpi-hostfile
              name: mpi-hostfile
  successPolicy:
    operator: All
    targetReplicatedJobs:
    - launcher
  suspend: false
status:
  restarts: 0
---
apiVersion: v1
data:
  hostfile: |
    job-launcher-0-0.job slots=1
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
