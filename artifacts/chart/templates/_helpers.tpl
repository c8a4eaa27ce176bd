{{/* Names are fixed: an API group has one server in a cluster. */}}
{{- define "labels" -}}
app.kubernetes.io/name: trainjob-apiserver
{{- end }}

{{- define "metadata" -}}
name: trainjob-apiserver
namespace: {{ .Release.Namespace }}
labels:
  {{- include "labels" . | nindent 2 }}
{{- end }}

{{- define "server" -}}
kind: ServiceAccount
name: trainjob-apiserver
namespace: {{ .Release.Namespace }}
{{- end }}

{{/* Helm, Argo CD and keep.yaml each leave such an object in place. */}}
{{- define "keep" -}}
labels:
  {{- include "labels" . | nindent 2 }}
  trainer.kubeflow.org/keep: "true"
annotations:
  helm.sh/resource-policy: keep
  argocd.argoproj.io/sync-options: Delete=false,Prune=false
{{- end }}
