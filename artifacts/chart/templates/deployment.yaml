{{- $external := .Values.etcd.servers }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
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
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: server
          image: {{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --namespace={{ .Release.Namespace }}
            - --secure-port=8443
            - --data-dir=/var/lib/trainjob-apiserver/store
            {{- if $external }}
            - --etcd-servers={{ join "," $external }}
            - --etcd-cafile=/etc/trainjob-apiserver/etcd/ca.crt
            - --etcd-certfile=/etc/trainjob-apiserver/etcd/tls.crt
            - --etcd-keyfile=/etc/trainjob-apiserver/etcd/tls.key
            # Keeps serving until the host has turned to another replica.
            - --shutdown-delay-duration=10s
            {{- end }}
            {{- if .Values.certManager.enabled }}
            - --tls-cert-file=/etc/trainjob-apiserver/serving/tls.crt
            - --tls-private-key-file=/etc/trainjob-apiserver/serving/tls.key
            {{- end }}
            {{- if .Values.encryptionSecret }}
            - --encryption-provider-config=/etc/trainjob-apiserver/encryption/config.yaml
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
          {{- with .Values.extraEnv }}
          env:
            {{- toYaml . | nindent 12 }}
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
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          # Shows a refusal to start in "kubectl describe pod".
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: data, mountPath: /var/lib/trainjob-apiserver}
            {{- if $external }}
            - {name: etcd, mountPath: /etc/trainjob-apiserver/etcd, readOnly: true}
            {{- end }}
            {{- if .Values.certManager.enabled }}
            - {name: serving, mountPath: /etc/trainjob-apiserver/serving, readOnly: true}
            {{- end }}
            {{- if .Values.encryptionSecret }}
            - {name: encryption, mountPath: /etc/trainjob-apiserver/encryption, readOnly: true}
            {{- end }}
            {{- if .Values.auditPolicy }}
            - {name: audit, mountPath: /etc/trainjob-apiserver/audit, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {}
        {{- if $external }}
        # Holds only snapshots.
        - name: data
          emptyDir: {}
        - name: etcd
          secret:
            secretName: {{ .Values.etcd.tlsSecret }}
        {{- else }}
        - name: data
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default "trainjob-apiserver" }}
        {{- end }}
        {{- if .Values.certManager.enabled }}
        - name: serving
          secret:
            secretName: trainjob-apiserver-serving
        {{- end }}
        {{- with .Values.encryptionSecret }}
        - name: encryption
          secret:
            secretName: {{ . }}
        {{- end }}
        {{- if .Values.auditPolicy }}
        - name: audit
          configMap:
            name: trainjob-apiserver-audit
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- if $external }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "labels" . | nindent 14 }}
      {{- end }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations:
        {{- toYaml . | nindent 8 }}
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
