# then: The ClusterTrainingRuntime is refused, as a namespaced one is: it needs at least one node.
# before: delete clustertrainingruntime conformance-zero-num-nodes --ignore-not-found
# expect: reject \bnumNodes\b
apiVersion: trainer.kubeflow.org/v1alpha1
kind: ClusterTrainingRuntime
metadata:
  name: conformance-zero-num-nodes
spec:
  mlPolicy:
    numNodes: 0
    torch: {}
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
                containers:
                - name: node
                  image: busybox:1.37
                  command:
                  - sleep
                  - '600'
