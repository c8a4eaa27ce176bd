image:
  repository: trainjob-apiserver
  # Defaults to the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Puts the Namespace among the manifests. With Helm, use --create-namespace instead.
createNamespace: false

# More than one needs etcd.servers. With 0 the API is down.
replicas: 1

# Stops the server and gives its volume to a pod in which to restore the store.
# See docs/backup-and-recovery.md.
recovery: false

# The same beside Kubeflow Trainer: the API stays Trainer's, and the pod may do
# anything in the cluster. See docs/migration.md.
migration: false

# The volume of the embedded store. It outlives the release.
persistence:
  size: 20Gi
  # Defaults to the cluster's default class.
  storageClassName: ""
  # A claim of your own, in place of the chart's.
  existingClaim: ""

# An external etcd cluster, in place of the embedded store. Never the host's own.
etcd:
  servers: []
  # A Secret with ca.crt, tls.crt and tls.key. Required with servers.
  tlsSecret: ""

# A Secret whose key config.yaml holds an EncryptionConfiguration for the store.
encryptionSecret: ""

# An audit.k8s.io Policy. Events go to the server's standard output.
auditPolicy: {}

# Installs the shipped ClusterTrainingRuntimes. Edited and deleted ones are left alone.
installRuntimes: true

# Takes the serving certificate from cert-manager, in place of the server's own CA.
certManager:
  enabled: false
  # Defaults to a self-signed CA that the chart creates.
  issuerRef: {}

# More for the server to read: each paramKind of your admission policies, other than ConfigMaps.
policyParameters: []
#  - apiGroups: [example.com]
#    resources: [limits]

monitoring:
  # These two need the Prometheus operator.
  serviceMonitor: false
  alerts: false
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard: false
  # Labels by which your Prometheus selects the ServiceMonitor and the rules.
  labels: {}

resources:
  requests:
    cpu: 500m
    memory: 512Mi

# Defaults to a class that the chart creates.
priorityClassName: ""
nodeSelector: {}
tolerations: []
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
