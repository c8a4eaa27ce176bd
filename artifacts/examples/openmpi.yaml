# Two workers of two ranks each estimate pi with the image's sample program.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: openmpi-pi
spec:
  runtimeRef:
    name: openmpi-distributed
  trainer:
    numNodes: 2
    numProcPerNode: 2
    command: [mpirun, /home/mpiuser/pi]
