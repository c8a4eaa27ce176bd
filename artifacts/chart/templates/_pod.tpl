{{/* What the server's pod and the recovery pod have in common. */}}
{{- define "pod" -}}
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
volumes:
  - name: tmp
    emptyDir: {}
  {{- if .Values.etcd.servers }}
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
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- with .Values.imagePullSecrets }}
imagePullSecrets:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.nodeSelector }}
nodeSelector:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.tolerations }}
tolerations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "container" -}}
image: {{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
# The store's flags again, for commands run with "kubectl exec".
env:
  {{- range concat (include "storeFlags" . | fromYamlArray) .Values.extraArgs }}
  {{- if regexMatch "^--(namespace|data-dir|snapshot-dir|store-quota|etcd-[a-z]+|encryption-provider-config)=" . }}
  {{- $flag := splitn "=" 2 (trimPrefix "--" .) }}
  - {name: TRAINJOB_{{ $flag._0 | upper | replace "-" "_" }}, value: {{ quote $flag._1 }}}
  {{- end }}
  {{- end }}
  {{- with .Values.extraEnv }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
resources:
  {{- toYaml .Values.resources | nindent 2 }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
volumeMounts:
  - {name: tmp, mountPath: /tmp}
  - {name: data, mountPath: /var/lib/trainjob-apiserver}
  {{- if .Values.etcd.servers }}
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
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{- define "storeFlags" -}}
- --namespace={{ .Release.Namespace }}
- --data-dir=/var/lib/trainjob-apiserver/store
{{- with .Values.etcd.servers }}
- --etcd-servers={{ join "," . }}
- --etcd-cafile=/etc/trainjob-apiserver/etcd/ca.crt
- --etcd-certfile=/etc/trainjob-apiserver/etcd/tls.crt
- --etcd-keyfile=/etc/trainjob-apiserver/etcd/tls.key
{{- end }}
{{- if .Values.encryptionSecret }}
- --encryption-provider-config=/etc/trainjob-apiserver/encryption/config.yaml
{{- end }}
{{- end }}
