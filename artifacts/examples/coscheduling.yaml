# Both nodes are scheduled together or not at all. Needs the scheduler-plugins project's coscheduling.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata:
  name: torch-coscheduling
  labels:
    trainer.kubeflow.org/framework: torch
spec:
  mlPolicy:
    numNodes: 1
    torch: {}
  podGroupPolicy:
    coscheduling: {}
  template:
    spec:
      replicatedJobs:
      - name: node
        template:
          metadata:
            labels:
              trainer.kubeflow.org/trainjob-ancestor-step: trainer
          spec:
            template:
              spec:
                restartPolicy: Never  # keeps a failed pod, and so its log
                schedulerName: scheduler-plugins-scheduler
                containers:
                - name: node
                  image: pytorch/pytorch:2.9.1-cuda12.8-cudnn9-runtime
---
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: coscheduling-gang
spec:
  runtimeRef:
    name: torch-coscheduling
    kind: TrainingRuntime
  trainer:
    numNodes: 2
    resourcesPerNode:
      requests: {cpu: 1}
    command: [torchrun, --no-python, python, -c]
    args: ['import torch.distributed as dist; dist.init_process_group("gloo"); dist.barrier()']
