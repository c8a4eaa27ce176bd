# Two nodes train one model, each on rows of its own. The first also runs the tracker.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: xgboost-fit
spec:
  runtimeRef:
    name: xgboost-distributed
  trainer:
    numNodes: 2
    command: [python, -c]
    args:
    - |
      import os
      import socket

      import numpy as np
      import xgboost as xgb
      from xgboost.tracker import RabitTracker

      task = os.environ["DMLC_TASK_ID"]
      port = int(os.environ["DMLC_TRACKER_PORT"])
      if task == "0":
          tracker = RabitTracker(
              n_workers=int(os.environ["DMLC_NUM_WORKER"]),
              host_ip=socket.gethostbyname(socket.gethostname()),
              port=port,
              sortby="task",
          )
          tracker.start()

      with xgb.collective.CommunicatorContext(
          dmlc_tracker_uri=os.environ["DMLC_TRACKER_URI"], dmlc_tracker_port=port, dmlc_task_id=task, dmlc_retry=20
      ):
          rows = np.random.default_rng(int(task)).normal(size=(1000, 4))
          model = xgb.train({"objective": "binary:logistic"}, xgb.DMatrix(rows, label=rows[:, 0] > 0), 10)
          rank, size = xgb.collective.get_rank(), xgb.collective.get_world_size()
          print(f"rank {rank} of {size}: {model.num_boosted_rounds()} trees")
      if task == "0":
          tracker.wait_for()
