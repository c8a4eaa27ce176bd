{{- if .Values.certManager.enabled }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "metadata" . | nindent 2 }}
spec:
  secretName: trainjob-apiserver-serving
  dnsNames: [trainjob-apiserver.{{ .Release.Namespace }}.svc]
  issuerRef:
    {{- .Values.certManager.issuerRef | default (dict "name" "trainjob-apiserver-ca") | toYaml | nindent 4 }}
{{- if not .Values.certManager.issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "metadata" . | nindent 2 }}
spec:
  selfSigned: {}
---
# A lasting CA, so that renewing the serving certificate leaves caBundle as it is.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: trainjob-apiserver-ca
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "labels" . | nindent 4 }}
spec:
  isCA: true
  commonName: trainjob-apiserver-ca
  secretName: trainjob-apiserver-ca
  duration: 87600h
  privateKey:
    rotationPolicy: Never
  issuerRef:
    name: trainjob-apiserver
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: trainjob-apiserver-ca
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "labels" . | nindent 4 }}
spec:
  ca:
    secretName: trainjob-apiserver-ca
{{- end }}
{{- end }}
