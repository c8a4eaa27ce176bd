# Generated from artifacts/chart by "make generate". DO NOT EDIT.
---
# Source: trainjob-apiserver/templates/deployment.yaml
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: trainjob-apiserver
  labels:
    app.kubernetes.io/name: trainjob-apiserver
value: 1000000000
# First in line for a node, but never at the cost of a training pod.
preemptionPolicy: Never
description: While trainjob-apiserver is down, no namespace finishes deleting.

---
# Source: trainjob-apiserver/templates/namespace.yaml
apiVersion: v1
kind: Namespace
metadata:
  name: kubeflow-system
  labels:
    app.kubernetes.io/name: trainjob-apiserver
    trainer.kubeflow.org/keep: "true"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false

---
# Source: trainjob-apiserver/templates/rbac-server.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: trainjob-apiserver
  namespace: kubeflow-system
  labels:
    app.kubernetes.io/name: trainjob-apiserver
---
# Source: trainjob-apiserver/templates/public.yaml
# The Python SDK reads the level of the Kubeflow Trainer API from here.
apiVersion: v1
kind: ConfigMap
metadata:
  name: kubeflow-trainer-public
  namespace: kubeflow-system
  labels:
    app.kubernetes.io/name: trainjob-apiserver
data:
  kubeflow_trainer_version: v2.4.0
---
# Source: trainjob-apiserver/templates/volume.yaml
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: trainjob-apiserver
  namespace: kubeflow-system
  labels:
    app.kubernetes.io/name: trainjob-apiserver
    trainer.kubeflow.org/keep: "true"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 20Gi

---
# Source: trainjob-apiserver/templates/rbac-server.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trainjob-apiserver
  labels:
    app.kubernetes.io/name: trainjob-apiserver
rules:
  # Delegated authentication and authorization.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  # The host's admission, quota, and priority and fairness.
  - apiGroups: [""]
    resources: [namespaces, resourcequotas]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [resourcequotas/status]
    verbs: [update]
  - apiGroups: [admissionregistration.k8s.io]
    resources:
      - mutatingadmissionpolicies
      - mutatingadmissionpolicybindings
      - mutatingwebhookconfigurations
      - validatingadmissionpolicies
      - validatingadmissionpolicybindings
      - validatingwebhookconfigurations
    verbs: [list, watch]
  - apiGroups: [flowcontrol.apiserver.k8s.io]
    resources: [flowschemas, prioritylevelconfigurations]
    verbs: [list, watch]
  - apiGroups: [flowcontrol.apiserver.k8s.io]
    resources: [flowschemas/status]
    verbs: [patch]
  # Keeping caBundle current, and withdrawing from over Kubeflow Trainer's CRDs.
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    resourceNames: [v1alpha1.trainer.kubeflow.org, v1alpha2.trainer.kubeflow.org]
    verbs: [get, list, watch, update, delete]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list]
  # A job's children. ConfigMaps are also read as policy parameters.
  - apiGroups: [jobset.x-k8s.io]
    resources: [jobsets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, patch]
  # The patch is a dry run that tests who owns a Secret.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create, patch]
  # Hosts that enforce owner reference permissions ask for "delete" to change an owner.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, patch, delete]
  - apiGroups: [scheduling.x-k8s.io, scheduling.volcano.sh]
    resources: [podgroups]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [trainer.kubeflow.org]
    resources: [trainjobs/finalizers]
    verbs: [update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # Checking that a gang's priority class exists.
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [get]
  # Tracing a progress report from its pod to its job.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, delete]
---
# Source: trainjob-apiserver/templates/rbac-users.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trainjob-apiserver-view
  labels:
    app.kubernetes.io/name: trainjob-apiserver
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [trainer.kubeflow.org]
    resources: [trainjobs, trainingruntimes]
    verbs: [get, list, watch]
  - apiGroups: [trainer.kubeflow.org]
    resources: [trainjobs/status, trainjobs/scale, trainjobs/render, trainjobs/runtime]
    verbs: [get]
  - apiGroups: [jobset.x-k8s.io]
    resources: [jobsets]
    verbs: [get, list, watch]
---
# Source: trainjob-apiserver/templates/rbac-users.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trainjob-apiserver-edit
  labels:
    app.kubernetes.io/name: trainjob-apiserver
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [trainer.kubeflow.org]
    resources: [trainjobs, trainingruntimes]
    verbs: [create, update, patch, delete, deletecollection]
  - apiGroups: [trainer.kubeflow.org]
    resources: [trainjobs/scale]
    verbs: [update, patch]
---
# Source: trainjob-apiserver/templates/rbac-users.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trainjob-apiserver-runtimes
  labels:
    app.kubernetes.io/name: trainjob-apiserver
rules:
  - apiGroups: [trainer.kubeflow.org]
    resources: [clustertrainingruntimes]
    verbs: [get, list, watch]
---
# Source: trainjob-apiserver/templates/rbac-users.yaml
# The server accepts a report only from a token bound to a pod of that very job.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trainjob-apiserver-progress
  labels:
    app.kubernetes.io/name: trainjob-apiserver
rules:
  - apiGroups: [trainer.kubeflow.org]
    resources: [trainjobs/progress]
    verbs: [create]

---
# Source: trainjob-apiserver/templates/rbac-server.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: trainjob-apiserver
  labels:
    app.kubernetes.io/name: trainjob-apiserver
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: trainjob-apiserver
subjects:
  - kind: ServiceAccount
    name: trainjob-apiserver
    namespace: kubeflow-system
---
# Source: trainjob-apiserver/templates/rbac-users.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: trainjob-apiserver-progress
  labels:
    app.kubernetes.io/name: trainjob-apiserver
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: trainjob-apiserver-progress
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: system:serviceaccounts
---
# Source: trainjob-apiserver/templates/rbac-users.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: trainjob-apiserver-runtimes
  labels:
    app.kubernetes.io/name: trainjob-apiserver
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: trainjob-apiserver-runtimes
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: system:authenticated
---
# Source: trainjob-apiserver/templates/public.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: trainjob-apiserver-public
  namespace: kubeflow-system
  labels:
    app.kubernetes.io/name: trainjob-apiserver
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [kubeflow-trainer-public]
    verbs: [get]
---
# Source: trainjob-apiserver/templates/rbac-server.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: trainjob-apiserver
  namespace: kubeflow-system
  labels:
    app.kubernetes.io/name: trainjob-apiserver
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [trainjob-apiserver-tls]
    verbs: [get, list, watch, update]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [trainjob-apiserver-runtimes, trainjob-apiserver-store]
    verbs: [update]
  # A create cannot be limited by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [trainjob-apiserver]
    verbs: [get, update]
---
# Source: trainjob-apiserver/templates/public.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: trainjob-apiserver-public
  namespace: kubeflow-system
  labels:
    app.kubernetes.io/name: trainjob-apiserver
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: trainjob-apiserver-public
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: system:authenticated

---
# Source: trainjob-apiserver/templates/rbac-server.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: trainjob-apiserver
  namespace: kubeflow-system
  labels:
    app.kubernetes.io/name: trainjob-apiserver
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: trainjob-apiserver
subjects:
  - kind: ServiceAccount
    name: trainjob-apiserver
    namespace: kubeflow-system
---
# Source: trainjob-apiserver/templates/rbac-server.yaml
# Reading the CA that identifies the host's front proxy.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: trainjob-apiserver-authentication-reader
  namespace: kube-system
  labels:
    app.kubernetes.io/name: trainjob-apiserver
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: extension-apiserver-authentication-reader
subjects:
  - kind: ServiceAccount
    name: trainjob-apiserver
    namespace: kubeflow-system

---
# Source: trainjob-apiserver/templates/apiservices.yaml
apiVersion: v1
kind: Service
metadata:
  name: trainjob-apiserver
  namespace: kubeflow-system
  labels:
    app.kubernetes.io/name: trainjob-apiserver
spec:
  selector:
    app.kubernetes.io/name: trainjob-apiserver
  ports:
    - name: https
      port: 443
      targetPort: https
---
# Source: trainjob-apiserver/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: trainjob-apiserver
  namespace: kubeflow-system
  labels:
    app.kubernetes.io/name: trainjob-apiserver
spec:
  replicas: 1
  strategy:
    # One process at a time holds the store.
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: trainjob-apiserver
  template:
    metadata:
      labels:
        app.kubernetes.io/name: trainjob-apiserver
    spec:
      serviceAccountName: trainjob-apiserver
      priorityClassName: trainjob-apiserver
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
      volumes:
        - name: tmp
          emptyDir: {}
        - name: data
          persistentVolumeClaim:
            claimName: trainjob-apiserver
      containers:
        - name: server
          image: trainjob-apiserver:v0.1.0
          imagePullPolicy: IfNotPresent
          # The store's flags again, for commands run with "kubectl exec".
          env:
            - {name: TRAINJOB_NAMESPACE, value: "kubeflow-system"}
            - {name: TRAINJOB_DATA_DIR, value: "/var/lib/trainjob-apiserver/store"}
          resources:
            requests:
              cpu: 500m
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: data, mountPath: /var/lib/trainjob-apiserver}
          args:
            - --namespace=kubeflow-system
            - --data-dir=/var/lib/trainjob-apiserver/store
            - --secure-port=8443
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
---
# Source: trainjob-apiserver/templates/apiservices.yaml
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1alpha1.trainer.kubeflow.org
  labels:
    app.kubernetes.io/name: trainjob-apiserver
spec:
  # caBundle is filled in and kept current in the cluster.
  group: trainer.kubeflow.org
  version: v1alpha1
  groupPriorityMinimum: 1000
  versionPriority: 20
  service:
    name: trainjob-apiserver
    namespace: kubeflow-system
    port: 443
---
# Source: trainjob-apiserver/templates/apiservices.yaml
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1alpha2.trainer.kubeflow.org
  labels:
    app.kubernetes.io/name: trainjob-apiserver
spec:
  # caBundle is filled in and kept current in the cluster.
  group: trainer.kubeflow.org
  version: v1alpha2
  groupPriorityMinimum: 1000
  versionPriority: 10
  service:
    name: trainjob-apiserver
    namespace: kubeflow-system
    port: 443

---
# Source: trainjob-apiserver/templates/flowcontrol.yaml
# A caller's request holds a seat in the host while the server asks these
# questions. If they queued behind such requests, neither would finish.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: trainjob-apiserver
  labels:
    app.kubernetes.io/name: trainjob-apiserver
spec:
  matchingPrecedence: 1000
  priorityLevelConfiguration:
    name: exempt
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount:
            name: trainjob-apiserver
            namespace: kubeflow-system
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
          namespaces: ["kubeflow-system"]
---
# Source: trainjob-apiserver/templates/flowcontrol.yaml
# Progress reports queue apart from all other work, in the host and in the
# server, and each ServiceAccount's apart from the others'.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: trainjob-progress
  labels:
    app.kubernetes.io/name: trainjob-apiserver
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
# Source: trainjob-apiserver/templates/flowcontrol.yaml
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: trainjob-progress
  labels:
    app.kubernetes.io/name: trainjob-apiserver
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

---
# Source: trainjob-apiserver/templates/keep.yaml
# "kubectl delete -f" knows no keep annotation, and would take the store with it.
# It reaches this policy last, so the namespace and the volume outlive it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: trainjob-apiserver-keep
  labels:
    app.kubernetes.io/name: trainjob-apiserver
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [DELETE]
        resources: [namespaces]
        resourceNames: ["kubeflow-system"]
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
        request.resource.resource != 'persistentvolumeclaims' || request.namespace != 'kubeflow-system' ||
        !oldObject.metadata.?labels['trainer.kubeflow.org/keep'].hasValue()
      reason: Forbidden
      message: kept, because it holds every TrainJob; to delete it, first remove its label trainer.kubeflow.org/keep
---
# Source: trainjob-apiserver/templates/keep.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: trainjob-apiserver-keep
  labels:
    app.kubernetes.io/name: trainjob-apiserver
spec:
  policyName: trainjob-apiserver-keep
  validationActions: [Deny]
