# Two nodes of one GPU each fit a line with ZeRO.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: deepspeed-fit
spec:
  runtimeRef:
    name: deepspeed-distributed
  trainer:
    numNodes: 2
    resourcesPerNode:
      limits: {nvidia.com/gpu: 1}
    command: [mpirun, python3, -c]
    args:
    - |
      import deepspeed
      import torch

      deepspeed.init_distributed()
      model = torch.nn.Linear(1, 1)
      engine, *_ = deepspeed.initialize(
          model=model,
          optimizer=torch.optim.Adam(model.parameters(), lr=0.05),
          config={"train_micro_batch_size_per_gpu": 64, "zero_optimization": {"stage": 1}},
      )
      for step in range(200):
          x = torch.randn(64, 1, device=engine.device)
          loss = torch.nn.functional.mse_loss(engine(x), 3 * x + 1)
          engine.backward(loss)
          engine.step()
      print(f"rank {engine.global_rank}: loss {loss.item():.6f}")
