# Two workers of two ranks each estimate pi with the image's sample program.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: mpich-pi
spec:
  runtimeRef:
    name: mpich-distributed
  trainer:
    numNodes: 2
    numProcPerNode: 2
    command: [mpirun, /home/mpiuser/pi]
