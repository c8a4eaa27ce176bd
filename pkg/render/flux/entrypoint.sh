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
flux R encode --hosts={{shell .Hosts}} --cores={{.Cores}}{{with .GPUs}} --gpus={{.}}{{end}} >"$flux_config/etc/flux/system/R"

flux_broker=(flux broker --config-path="$flux_config/etc/flux/config"
  -Stbon.fanout=256
  -Srundir="$flux_config/run/flux"
  -Sstatedir="$flux_config/var/lib/flux"
  -Slocal-uri="$fluxsocket"
  -Scron.directory="$flux_config/etc/flux/system/cron.d"
  -Slog-stderr-mode=local)

if [[ $HOSTNAME != {{shell .Lead}} ]]; then
  until "${flux_broker[@]}"; do
    sleep 15
  done
elif (($# == 0)); then
  exec "${flux_broker[@]}" -Sbroker.rc2_none=1
else
  exec "${flux_broker[@]}" flux run -N {{.Nodes}} -n {{.Tasks}}{{if .GPUsPerTask}} -g {{.GPUsPerTask}}{{else if .GPUs}} -o gpu-affinity=off{{end}} "$@"
fi
