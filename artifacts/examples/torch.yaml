# Two nodes of two processes each add up their ranks.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: torch-allreduce
spec:
  runtimeRef:
    name: torch-distributed
  trainer:
    numNodes: 2
    numProcPerNode: 2
    command: [torchrun, --no-python, python, -c]
    args:
    - |
      import torch
      import torch.distributed as dist

      dist.init_process_group("gloo")
      total = torch.tensor([dist.get_rank()])
      dist.all_reduce(total)
      print(f"rank {dist.get_rank()} of {dist.get_world_size()}: sum {total.item()}\n", end="")
      dist.destroy_process_group()
