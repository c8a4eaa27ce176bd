# Generated from artifacts/chart by "make generate". DO NOT EDIT.
---
# Source: trainjob-apiserver/templates/recovery.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: trainjob-recovery
  namespace: kubeflow-system
---
# Source: trainjob-apiserver/templates/recovery.yaml
# More than the server may do, so it exists only while a recovery lasts.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trainjob-recovery
rules:
  # Detaching and reattaching what TrainJobs own.
  - apiGroups: [jobset.x-k8s.io]
    resources: [jobsets]
    verbs: [get, list, patch, delete]
  - apiGroups: [""]
    resources: [configmaps, persistentvolumeclaims, secrets]
    verbs: [get, list, patch, delete]
  - apiGroups: [scheduling.x-k8s.io, scheduling.volcano.sh]
    resources: [podgroups]
    verbs: [get, list, patch, delete]
  - apiGroups: [kueue.x-k8s.io]
    resources: [workloads]
    verbs: [get, list, patch, delete]
  # With these and "delete", hosts that enforce owner reference permissions allow that.
  - apiGroups: [trainer.kubeflow.org]
    resources: [trainjobs/finalizers]
    verbs: [update]
  # The store's record.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create, update]
---
# Source: trainjob-apiserver/templates/recovery.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: trainjob-recovery
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: trainjob-recovery
subjects:
  - kind: ServiceAccount
    name: trainjob-recovery
    namespace: kubeflow-system
---
# Source: trainjob-apiserver/templates/recovery.yaml
apiVersion: v1
kind: Pod
metadata:
  name: trainjob-recovery
  namespace: kubeflow-system
spec:
  serviceAccountName: trainjob-recovery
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
    - name: recovery
      args: [standby]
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
