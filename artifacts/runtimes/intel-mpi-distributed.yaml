# The image's entrypoint puts Intel MPI on the path, so give args and no command.
# A job's own image needs user 1000 and its sshd configuration, on port 2222.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: ClusterTrainingRuntime
metadata:
  name: intel-mpi-distributed
  labels:
    trainer.kubeflow.org/framework: mpi
spec:
  mlPolicy:
    numNodes: 1
    mpi:
      mpiImplementation: Intel
      sshAuthMountPath: /home/mpiuser/.ssh
  template:
    spec:
      successPolicy:
        operator: All
        targetReplicatedJobs: [launcher]
      replicatedJobs:
      - name: node
        template:
          spec:
            template:
              spec:
                containers:
                - name: node
                  image: mpioperator/mpi-pi:intel
                  securityContext:
                    runAsUser: 1000
                  args: [/usr/sbin/sshd, -De, -f, /home/mpiuser/.sshd_config]
                  readinessProbe:
                    tcpSocket: {port: 2222}
                    periodSeconds: 2
      - name: launcher
        dependsOn:
        - {name: node, status: Ready}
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
                  image: mpioperator/mpi-pi:intel
                  securityContext:
                    runAsUser: 1000
