# A caller's request holds a seat in the host while the server asks these
# questions. If they queued behind such requests, neither would finish.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: trainjob-apiserver
  labels:
    {{- include "labels" . | nindent 4 }}
spec:
  matchingPrecedence: 1000
  priorityLevelConfiguration:
    name: exempt
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount:
            name: trainjob-apiserver
            namespace: {{ .Release.Namespace }}
      resourceRules:
        - apiGroups: [authentication.k8s.io, authorization.k8s.io]
          resources: [tokenreviews, subjectaccessreviews]
          verbs: [create]
          clusterScope: true
        - apiGroups: [""]
          resources: [namespaces, resourcequotas, resourcequotas/status]
          verbs: [get, update]
          clusterScope: true
          namespaces: ["*"]
        # Nor may a burst of JobSets cost the leader its lease.
        - apiGroups: [coordination.k8s.io]
          resources: [leases]
          verbs: [get, update]
          namespaces: [{{ .Release.Namespace | quote }}]
---
# Progress reports queue apart from all other work, in the host and in the
# server, and each ServiceAccount's apart from the others'.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: trainjob-progress
  labels:
    {{- include "labels" . | nindent 4 }}
spec:
  matchingPrecedence: 1000
  priorityLevelConfiguration:
    name: trainjob-progress
  distinguisherMethod:
    type: ByUser
  rules:
    - subjects:
        - kind: Group
          group:
            name: system:serviceaccounts
      resourceRules:
        - apiGroups: [trainer.kubeflow.org]
          resources: [trainjobs/progress]
          verbs: [create]
          namespaces: ["*"]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: trainjob-progress
  labels:
    {{- include "labels" . | nindent 4 }}
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 10
    lendablePercent: 50
    borrowingLimitPercent: 100
    limitResponse:
      type: Queue
      # Room for every node of a thousand to report at once.
      queuing: {queues: 64, handSize: 4, queueLengthLimit: 250}
