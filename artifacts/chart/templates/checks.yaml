{{- if and (gt (int .Values.replicas) 1) (not .Values.etcd.servers) }}
{{- fail "replicas: the embedded store allows one replica; set etcd.servers to run more" }}
{{- end }}
{{- if and .Values.etcd.servers (not .Values.etcd.tlsSecret) }}
{{- fail "etcd.tlsSecret: required with etcd.servers; name a Secret that holds ca.crt, tls.crt and tls.key" }}
{{- end }}

{{- /* Lookups find nothing without a cluster, as in helm template. The server checks the same at start. */}}
{{- if lookup "v1" "Namespace" "" "kube-system" }}
{{- if not (.Capabilities.APIVersions.Has "jobset.x-k8s.io/v1alpha2/JobSet") }}
{{- fail "JobSet is not installed: the cluster does not serve jobset.x-k8s.io/v1alpha2. Install JobSet v0.12 or later first; see docs/install.md" }}
{{- end }}
{{- if not .Values.migration }}
{{- range (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "").items }}
{{- if eq .spec.group "trainer.kubeflow.org" }}
{{- fail (printf "Kubeflow Trainer's CRD %s is installed. Do not delete it, which would delete running jobs; follow docs/migration.md" .metadata.name) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
