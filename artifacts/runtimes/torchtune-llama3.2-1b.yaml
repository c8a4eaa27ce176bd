# The claim holds the dataset, the model and the output, and outlives the job.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: ClusterTrainingRuntime
metadata:
  name: torchtune-llama3.2-1b
  labels:
    trainer.kubeflow.org/framework: torchtune
spec:
  mlPolicy:
    numNodes: 1
    torch: {}
  template:
    spec:
      volumeClaimPolicies:
      - retentionPolicy: {whenDeleted: Retain}
        templates:
        - metadata: {name: initializer}
          spec:
            accessModes: [ReadWriteOnce]
            resources:
              requests: {storage: 20Gi}
      replicatedJobs:
      - name: dataset-initializer
        template:
          metadata:
            labels:
              trainer.kubeflow.org/trainjob-ancestor-step: dataset-initializer
          spec:
            template:
              spec:
                restartPolicy: Never  # keeps a failed pod, and so its log
                containers:
                - name: dataset-initializer
                  image: ghcr.io/kubeflow/trainer/dataset-initializer:v2.3.0
                  env:
                  - {name: STORAGE_URI, value: "hf://tatsu-lab/alpaca"}
                  volumeMounts:
                  - {name: initializer, mountPath: /workspace}
      - name: model-initializer
        dependsOn:
        - {name: dataset-initializer, status: Complete}
        template:
          metadata:
            labels:
              trainer.kubeflow.org/trainjob-ancestor-step: model-initializer
          spec:
            template:
              spec:
                restartPolicy: Never  # keeps a failed pod, and so its log
                containers:
                - name: model-initializer
                  image: ghcr.io/kubeflow/trainer/model-initializer:v2.3.0
                  env:
                  - {name: STORAGE_URI, value: "hf://meta-llama/Llama-3.2-1B-Instruct"}
                  volumeMounts:
                  - {name: initializer, mountPath: /workspace}
      - name: node
        dependsOn:
        - {name: model-initializer, status: Complete}
        template:
          metadata:
            labels:
              trainer.kubeflow.org/trainjob-ancestor-step: trainer
          spec:
            template:
              spec:
                restartPolicy: Never  # keeps a failed pod, and so its log
                containers:
                - name: node
                  image: ghcr.io/kubeflow/trainer/torchtune-trainer:v2.3.0
                  command:
                  - tune
                  - run
                  - full_finetune_single_device
                  - --config
                  - llama3_2/1B_full_single_device
                  - output_dir=/workspace/output
                  - checkpointer.checkpoint_dir=/workspace/model
                  - tokenizer.path=/workspace/model/original/tokenizer.model
                  args:
                  - dataset.source=parquet
                  - dataset.data_dir=/workspace/dataset/data
                  resources:
                    limits: {nvidia.com/gpu: 1}
                  volumeMounts:
                  - {name: initializer, mountPath: /workspace}
