# then: The launcher keeps the four OMPI_MCA_ variables and also gets PRTE_MCA_prte_default_hostfile=/etc/mpi/hostfile, PRTE_MCA_prte_set_default_slots=1, PRTE_MCA_plm_ssh_args equal to the rsh args, and PRTE_MCA_prte_keep_fqdn_hostnames=false.
# expect: accept
# check: vars("launcher") | .OMPI_MCA_orte_default_hostfile == "/etc/mpi/hostfile" and .OMPI_MCA_orte_keep_fqdn_hostnames == "true" and .OMPI_MCA_orte_set_default_slots == "1" and (.OMPI_MCA_plm_rsh_args | length) > 0
# check: vars("launcher") | .PRTE_MCA_prte_default_hostfile == "/etc/mpi/hostfile" and .PRTE_MCA_prte_set_default_slots == "1" and .PRTE_MCA_plm_ssh_args == .OMPI_MCA_plm_rsh_args and .PRTE_MCA_prte_keep_fqdn_hostnames == "false"
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata:
  name: rt
spec:
  mlPolicy:
    numNodes: 1
    mpi:
      runLauncherAsNode: true
  template:
    spec:
      successPolicy:
        operator: All
        targetReplicatedJobs:
        - launcher
      replicatedJobs:
      - name: node
        template:
          spec:
            template:
              spec:
                containers:
                - name: node
                  image: busybox:1.37
                  command:
                  - sleep
                  - '600'
      - name: launcher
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
---
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: job
spec:
  runtimeRef:
    name: rt
    kind: TrainingRuntime
  trainer:
    numNodes: 2
