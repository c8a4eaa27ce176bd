---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  labels:
    trainer.kubeflow.org/trainjob-uid: 00000000-0000-0000-0000-000000000001
  name: mounted
  namespace: team
  ownerReferences:
  - apiVersion: trainer.kubeflow.org/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: TrainJob
    name: mounted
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
              - python
              - train.py
              env:
              - name: KUBEFLOW_TRAINER_SERVER_URL
                value: https://kubernetes.default.svc/apis/trainer.kubeflow.org/v1alpha1/namespaces/team/trainjobs/mounted/progress
              - name: KUBEFLOW_TRAINER_SERVER_CA_CERT
                value: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
              - name: KUBEFLOW_TRAINER_SERVER_TOKEN
                value: /var/run/secrets/kubernetes.io/serviceaccount/token
              image: registry.example.com/tools:4
              name: node
              resources: {}
              volumeMounts:
              - mountPath: /scratch
                name: scratch
              - mountPath: /corpus
                name: corpus
                readOnly: true
                subPath: "2026"
              - mountPath: /dev/shm
                name: shm
            - env:
              - name: SINK
                value: collector
              - name: FORMAT
                value: json
              - name: KUBEFLOW_TRAINER_SERVER_URL
                value: https://kubernetes.default.svc/apis/trainer.kubeflow.org/v1alpha1/namespaces/team/trainjobs/mounted/progress
              - name: KUBEFLOW_TRAINER_SERVER_CA_CERT
                value: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
              - name: KUBEFLOW_TRAINER_SERVER_TOKEN
                value: /var/run/secrets/kubernetes.io/serviceaccount/token
              image: registry.example.com/shipper:1
              name: logs
              resources: {}
            initContainers:
            - image: registry.example.com/tools:4
              name: unpack
              resources: {}
            - env:
              - name: CHECKSUM
                value: sha256
              image: registry.example.com/tools:4
              name: verify
              resources: {}
              volumeMounts:
              - mountPath: /corpus
                name: corpus
            volumes:
            - emptyDir:
                sizeLimit: 1Gi
              name: scratch
            - name: corpus
              persistentVolumeClaim:
                claimName: corpus
            - emptyDir:
                medium: Memory
              name: shm
  suspend: false
status:
  restarts: 0
