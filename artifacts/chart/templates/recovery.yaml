{{- if or .Values.recovery .Values.migration }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: trainjob-recovery
  namespace: {{ .Release.Namespace }}
---
# More than the server may do, so it exists only while a recovery lasts.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trainjob-recovery
rules:
  # Detaching and reattaching what TrainJobs own.
  - apiGroups: [jobset.x-k8s.io]
    resources: [jobsets]
    verbs: [get, list, patch, delete]
  - apiGroups: [""]
    resources: [configmaps, persistentvolumeclaims, secrets]
    verbs: [get, list, patch, delete]
  - apiGroups: [scheduling.x-k8s.io, scheduling.volcano.sh]
    resources: [podgroups]
    verbs: [get, list, patch, delete]
  - apiGroups: [kueue.x-k8s.io]
    resources: [workloads]
    verbs: [get, list, patch, delete]
  # With these and "delete", hosts that enforce owner reference permissions allow that.
  - apiGroups: [trainer.kubeflow.org]
    resources: [trainjobs/finalizers]
    verbs: [update]
  # The store's record.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ ternary "trainjob-migration" "trainjob-recovery" .Values.migration }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  {{- /* Changing CRDs, webhooks and Deployments amounts to no less. */}}
  name: {{ ternary "cluster-admin" "trainjob-recovery" .Values.migration }}
subjects:
  - kind: ServiceAccount
    name: trainjob-recovery
    namespace: {{ .Release.Namespace }}
---
apiVersion: v1
kind: Pod
metadata:
  name: trainjob-recovery
  namespace: {{ .Release.Namespace }}
spec:
  serviceAccountName: trainjob-recovery
  {{- include "pod" . | nindent 2 }}
  containers:
    - name: recovery
      args: [standby]
      {{- include "container" . | nindent 6 }}
{{- end }}
