{{- $external := .Values.etcd.servers }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "metadata" . | nindent 2 }}
spec:
  replicas: {{ ternary 0 .Values.replicas (or .Values.recovery .Values.migration) }}
  strategy:
    {{- if $external }}
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
    {{- else }}
    # One process at a time holds the store.
    type: Recreate
    {{- end }}
  selector:
    matchLabels:
      {{- include "labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "labels" . | nindent 8 }}
      {{- with .Values.auditPolicy }}
      annotations:
        # The policy is read at start.
        trainer.kubeflow.org/audit-policy: {{ toJson . | sha256sum }}
      {{- end }}
    spec:
      serviceAccountName: trainjob-apiserver
      priorityClassName: {{ .Values.priorityClassName | default "trainjob-apiserver" }}
      # Requests in flight may take a minute to drain.
      terminationGracePeriodSeconds: 90
      {{- include "pod" . | nindent 6 }}
      containers:
        - name: server
          {{- include "container" . | nindent 10 }}
          args:
            {{- include "storeFlags" . | nindent 12 }}
            - --secure-port=8443
            {{- if $external }}
            # Keeps serving until the host has turned to another replica.
            - --shutdown-delay-duration=10s
            {{- end }}
            {{- if .Values.certManager.enabled }}
            - --tls-cert-file=/etc/trainjob-apiserver/serving/tls.crt
            - --tls-private-key-file=/etc/trainjob-apiserver/serving/tls.key
            {{- end }}
            {{- if .Values.auditPolicy }}
            - --audit-policy-file=/etc/trainjob-apiserver/audit/policy.yaml
            - --audit-log-path=-
            {{- end }}
            {{- if not .Values.installRuntimes }}
            - --install-runtimes=false
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - name: https
              containerPort: 8443
          # A restart does not mend etcd, so liveness leaves it out.
          startupProbe:
            httpGet: {scheme: HTTPS, port: https, path: "/livez?exclude=etcd"}
            periodSeconds: 1
            failureThreshold: 600
          livenessProbe:
            httpGet: {scheme: HTTPS, port: https, path: "/livez?exclude=etcd"}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /readyz}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 5
          # Shows a refusal to start in "kubectl describe pod".
          terminationMessagePolicy: FallbackToLogsOnError
      {{- if $external }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "labels" . | nindent 14 }}
      {{- end }}
{{- if not .Values.priorityClassName }}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: trainjob-apiserver
  labels:
    {{- include "labels" . | nindent 4 }}
value: 1000000000
# First in line for a node, but never at the cost of a training pod.
preemptionPolicy: Never
description: While trainjob-apiserver is down, no namespace finishes deleting.
{{- end }}
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "labels" . | nindent 6 }}
{{- end }}
{{- with .Values.auditPolicy }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: trainjob-apiserver-audit
  namespace: {{ $.Release.Namespace }}
  labels:
    {{- include "labels" $ | nindent 4 }}
data:
  policy.yaml: {{ toYaml . | quote }}
{{- end }}
