# Flux runs one task on each of two nodes.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: flux-hello
spec:
  runtimeRef:
    name: flux-distributed
  trainer:
    numNodes: 2
    command: [sh, -c, 'echo "task $FLUX_TASK_RANK on `hostname`"']
