apiVersion: v1
kind: Service
metadata:
  {{- include "metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "labels" . | nindent 4 }}
  ports:
    - name: https
      port: 443
      targetPort: https
{{- /* On the way back from a migration they stay, until the JobSets are detached. */}}
{{- if or (not .Values.migration) (lookup "apiregistration.k8s.io/v1" "APIService" "" "v1alpha2.trainer.kubeflow.org") }}
{{- /* v1alpha1 is preferred: Kueue and the Python SDK match on it. */}}
{{- range $version, $priority := dict "v1alpha1" 20 "v1alpha2" 10 }}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: {{ $version }}.trainer.kubeflow.org
  labels:
    {{- include "labels" $ | nindent 4 }}
  {{- if $.Values.certManager.enabled }}
  annotations:
    cert-manager.io/inject-ca-from: {{ $.Release.Namespace }}/trainjob-apiserver
  {{- end }}
spec:
  # caBundle is filled in and kept current in the cluster.
  group: trainer.kubeflow.org
  version: {{ $version }}
  groupPriorityMinimum: 1000
  versionPriority: {{ $priority }}
  service:
    name: trainjob-apiserver
    namespace: {{ $.Release.Namespace }}
    port: 443
{{- end }}
{{- end }}
