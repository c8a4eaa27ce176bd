---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  labels:
    trainer.kubeflow.org/trainjob-uid: 00000000-0000-0000-0000-000000000001
  name: tune-full
  namespace: team
  ownerReferences:
  - apiVersion: trainer.kubeflow.org/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: TrainJob
    name: tune-full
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
            - args:
              - dtype=bf16
              - epochs=2
              command:
              - tune
              - run
              - full_finetune_single_device
              - --config
              - llama3_2/1B_full_single_device
              - output_dir=/data/out
              - checkpointer.checkpoint_dir=/data/base
              - tokenizer.path=/data/base/tokenizer.model
              env:
              - name: PET_NNODES
                value: "1"
              - name: PET_NPROC_PER_NODE
                value: auto
              - name: PET_NODE_RANK
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
              - name: KUBEFLOW_TRAINER_SERVER_URL
                value: https://kubernetes.default.svc/apis/trainer.kubeflow.org/v1alpha1/namespaces/team/trainjobs/tune-full/progress
              - name: KUBEFLOW_TRAINER_SERVER_CA_CERT
                value: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
              - name: KUBEFLOW_TRAINER_SERVER_TOKEN
                value: /var/run/secrets/kubernetes.io/serviceaccount/token
              image: registry.example.com/torchtune:0.6
              name: node
              ports:
              - containerPort: 29500
                protocol: TCP
              resources:
                limits:
                  nvidia.com/gpu: "1"
  suspend: false
status:
  restarts: 0
