---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  labels:
    trainer.kubeflow.org/trainjob-uid: 00000000-0000-0000-0000-000000000001
  name: job
  namespace: team
  ownerReferences:
  - apiVersion: trainer.kubeflow.org/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: TrainJob
    name: job
    uid: 00000000-0000-0000-0000-000000000001
spec:
  replicatedJobs:
  - groupName: default
    name: node
    replicas: 1
    template:
      metadata:
        labels:
          trainer.kubeflow.org/trainjob-ancestor-step: trainer
      spec:
        backoffLimit: 0
        completions: 2
        parallelism: 2
        template:
          metadata: {}
          spec:
            containers:
            - args:
              - --steps
              - "7"
              command:
              - /bin/bash
              - /etc/flux-config/entrypoint.sh
              - train
              env:
              - name: KUBEFLOW_TRAINER_SERVER_URL
                value: https://kubernetes.default.svc/apis/trainer.kubeflow.org/v1alpha1/namespaces/team/trainjobs/job/progress
              - name: KUBEFLOW_TRAINER_SERVER_CA_CERT
                value: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
              - name: KUBEFLOW_TRAINER_SERVER_TOKEN
                value: /var/run/secrets/kubernetes.io/serviceaccount/token
              image: busybox:1.37
              name: node
              resources: {}
              volumeMounts:
              - mountPath: /mnt/flux
                name: flux-install
              - mountPath: /opt/software
                name: spack-install
              - mountPath: /etc/flux-config
                name: job-flux-entrypoint
                readOnly: true
              - mountPath: /curve
                name: flux-curve
                readOnly: true
              - mountPath: /dev/shm
                name: shared-memory
            initContainers:
            - command:
              - /bin/bash
              - /etc/flux-config/init.sh
              image: ghcr.io/converged-computing/flux-view-ubuntu:tag-jammy
              name: flux-installer
              resources: {}
              volumeMounts:
              - mountPath: /mnt/flux
                name: flux-install
              - mountPath: /etc/flux-config
                name: job-flux-entrypoint
                readOnly: true
            volumes:
            - emptyDir: {}
              name: flux-install
            - emptyDir: {}
              name: spack-install
            - configMap:
                defaultMode: 493
                name: job-flux-entrypoint
              name: job-flux-entrypoint
            - name: flux-curve
              secret:
                defaultMode: 256
                secretName: job-flux-curve
            - emptyDir:
                medium: Memory
              name: shared-memory
  suspend: false
status:
  restarts: 0
---
apiVersion: v1
data:
  entrypoint.sh: |
    #!/bin/bash
    # Starts this pod's Flux broker. The lead runs the arguments as a Flux job, and exits as that does.
    set -eo pipefail

    flux_config=/mnt/flux/config

    # The view is made of links into /opt/software.
    cp -Rf /mnt/flux/software/. /opt/software

    cat >/mnt/flux/flux-view.sh <<'VIEW'
    # Source this, and connect with: flux proxy "$fluxsocket" bash
    export PATH="$PATH:/mnt/flux/view/bin"
    for flux_packages in /mnt/flux/view/lib/python*/site-packages; do
      export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$flux_packages"
    done
    export FLUX_RC_EXTRA=/mnt/flux/view/etc/flux/rc1.d
    export fluxsocket=local:///mnt/flux/config/run/flux/local
    VIEW
    cat >/mnt/flux/load-fluxion.sh <<'FLUXION'
    # Source this inside the instance to switch to the Fluxion scheduler.
    flux module remove sched-simple
    flux module load sched-fluxion-resource
    flux module load sched-fluxion-qmanager
    FLUXION
    source /mnt/flux/flux-view.sh

    # The broker refuses a certificate that anyone else can read.
    install -m 0400 /curve/curve.cert "$flux_config/curve/curve.cert"
    flux R encode --hosts='job-node-0-[0-1]' --cores=0 >"$flux_config/etc/flux/system/R"

    flux_broker=(flux broker --config-path="$flux_config/etc/flux/config"
      -Stbon.fanout=256
      -Srundir="$flux_config/run/flux"
      -Sstatedir="$flux_config/var/lib/flux"
      -Slocal-uri="$fluxsocket"
      -Scron.directory="$flux_config/etc/flux/system/cron.d"
      -Slog-stderr-mode=local)

    if [[ $HOSTNAME != 'job-node-0-0' ]]; then
      until "${flux_broker[@]}"; do
        sleep 15
      done
    elif (($# == 0)); then
      exec "${flux_broker[@]}" -Sbroker.rc2_none=1
    else
      exec "${flux_broker[@]}" flux run -N 2 -n 2 "$@"
    fi
  init.sh: |
    #!/bin/bash
    # Copies Flux out of the view image, and writes the broker's configuration.
    set -euo pipefail

    config=/mnt/flux/config
    views=(/opt/views/._view/*/)
    mkdir -p /mnt/flux/{view,software} "$config"/{run/flux,var/lib/flux,curve,etc/flux/{config,system/cron.d}}
    cp -Rf "${views[0]}." /mnt/flux/view
    cp -Rf /opt/software/. /mnt/flux/software

    printf '%s\n' 'job-node-0-[0-1]' >"$config/etc/flux/system/hostlist"

    cat >"$config/etc/flux/config/broker.toml" <<'TOML'
    [bootstrap]
    hosts = [{ host = "job-node-0-[0-1]" }]
    default_port = 8050
    default_bind = "tcp://eth0:%p"
    default_connect = "tcp://%h.job.team.svc.cluster.local:%p"
    curve_cert = "/mnt/flux/config/curve/curve.cert"

    [resource]
    path = "/mnt/flux/config/etc/flux/system/R"
    # Kubernetes has granted these. Probing a container can miss some, and would drain the node.
    noverify = true

    [access]
    allow-guest-user = true
    allow-root-owner = true

    [archive]
    dbpath = "/mnt/flux/config/var/lib/flux/job-archive.sqlite"
    period = "1m"
    busytimeout = "50s"

    [sched-fluxion-qmanager]
    queue-policy = "fcfs"
    TOML
kind: ConfigMap
metadata:
  labels:
    trainer.kubeflow.org/trainjob-uid: 00000000-0000-0000-0000-000000000001
  name: job-flux-entrypoint
  namespace: team
  ownerReferences:
  - apiVersion: trainer.kubeflow.org/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: TrainJob
    name: job
    uid: 00000000-0000-0000-0000-000000000001
---
apiVersion: v1
immutable: true
kind: Secret
metadata:
  labels:
    trainer.kubeflow.org/trainjob-uid: 00000000-0000-0000-0000-000000000001
  name: job-flux-curve
  namespace: team
  ownerReferences:
  - apiVersion: trainer.kubeflow.org/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: TrainJob
    name: job
    uid: 00000000-0000-0000-0000-000000000001
type: Opaque
