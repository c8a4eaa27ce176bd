# Flux is copied in from a view built for Ubuntu 22.04. With an image of another
# system, set FLUX_VIEW_IMAGE to a view that matches it.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: ClusterTrainingRuntime
metadata:
  name: flux-distributed
  labels:
    trainer.kubeflow.org/framework: flux
spec:
  mlPolicy:
    numNodes: 1
    flux: {}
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
                containers:
                - name: node
                  image: ubuntu:22.04
