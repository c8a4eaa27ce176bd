# What the server asks of the host about a job's children.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- level: Metadata
  users: [system:serviceaccount:kubeflow-system:trainjob-apiserver]
  resources:
  - group: ""
    resources: [configmaps, secrets, persistentvolumeclaims, events]
  - group: jobset.x-k8s.io
  - group: scheduling.x-k8s.io
  - group: scheduling.volcano.sh
