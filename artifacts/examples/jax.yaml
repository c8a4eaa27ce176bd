# Two nodes add up their process IDs.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: jax-allgather
spec:
  runtimeRef:
    name: jax-distributed
  trainer:
    numNodes: 2
    env:
    - {name: JAX_PLATFORMS, value: cpu}
    command: [python, -c]
    args:
    - |
      import os

      import jax
      from jax.experimental import multihost_utils

      jax.distributed.initialize(
          num_processes=int(os.environ["JAX_NUM_PROCESSES"]),
          process_id=int(os.environ["JAX_PROCESS_ID"]),
      )
      total = multihost_utils.process_allgather(jax.process_index()).sum()
      print(f"rank {jax.process_index()} of {jax.process_count()}: sum {total}")
