# A short LoRA fine-tune on one GPU. The recipe and config follow from the
# runtime's name, the arguments and the GPU count.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: qwen-lora
spec:
  runtimeRef:
    name: torchtune-qwen2.5-1.5b
  trainer:
    command: [tune, run]
    args:
    - model.lora_attn_modules=[q_proj,v_proj]
    - dataset.source=parquet
    - dataset.data_dir=/workspace/dataset/data
    - epochs=1
    - max_steps_per_epoch=20
