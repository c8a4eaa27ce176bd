#!/bin/bash
# Copies Flux out of the view image, and writes the broker's configuration.
set -euo pipefail

config=/mnt/flux/config
views=(/opt/views/._view/*/)
mkdir -p /mnt/flux/{view,software} "$config"/{run/flux,var/lib/flux,curve,etc/flux/{config,system/cron.d}}
cp -Rf "${views[0]}." /mnt/flux/view
cp -Rf /opt/software/. /mnt/flux/software

printf '%s\n' {{shell .Hosts}} >"$config/etc/flux/system/hostlist"

cat >"$config/etc/flux/config/broker.toml" <<'TOML'
[bootstrap]
hosts = [{ host = {{toml .Hosts}} }]
default_port = 8050
default_bind = {{toml (print "tcp://" .Device ":%p")}}
default_connect = {{toml (print "tcp://%h." .Domain ":%p")}}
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
queue-policy = {{toml .QueuePolicy}}
TOML
