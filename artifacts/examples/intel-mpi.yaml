# Two workers of two ranks each estimate pi with the image's sample program.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: intel-mpi-pi
spec:
  runtimeRef:
    name: intel-mpi-distributed
  trainer:
    numNodes: 2
    numProcPerNode: 2
    args: [mpirun, /home/mpiuser/pi]
