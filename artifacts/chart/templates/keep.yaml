# "kubectl delete -f" knows no keep annotation, and would take the store with it.
# It reaches this policy last, so the namespace and the volume outlive it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: trainjob-apiserver-keep
  labels:
    {{- include "labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [DELETE]
        resources: [namespaces]
        resourceNames: [{{ .Release.Namespace | quote }}]
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [DELETE]
        resources: [persistentvolumeclaims]
        resourceNames: [trainjob-apiserver]
  validations:
    - expression: request.resource.resource != 'namespaces'
      reason: Forbidden
      message: kept, because trainjob-apiserver and its store live here; delete it once that is uninstalled
    - expression: >-
        request.resource.resource != 'persistentvolumeclaims' || request.namespace != '{{ .Release.Namespace }}' ||
        !oldObject.metadata.?labels['trainer.kubeflow.org/keep'].hasValue()
      reason: Forbidden
      message: kept, because it holds every TrainJob; to delete it, first remove its label trainer.kubeflow.org/keep
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: trainjob-apiserver-keep
  labels:
    {{- include "labels" . | nindent 4 }}
spec:
  policyName: trainjob-apiserver-keep
  validationActions: [Deny]
