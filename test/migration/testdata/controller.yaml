# What the migration sees of Trainer's controller: a webhook, its Service and a Deployment.
apiVersion: v1
kind: Namespace
metadata: {name: kubeflow-system}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: trainer, namespace: kubeflow-system}
spec:
  replicas: 2
  selector: {matchLabels: {app: trainer}}
  template:
    metadata: {labels: {app: trainer}}
    spec: {containers: [{name: manager, image: trainer}]}
---
apiVersion: v1
kind: Service
metadata: {name: trainer, namespace: kubeflow-system}
spec: {selector: {app: trainer}, ports: [{port: 443}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: validator.trainer.kubeflow.org}
webhooks:
# It has no rules, because nothing answers at the simulated pods.
- name: validator.trainjob.trainer.kubeflow.org
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {name: trainer, namespace: kubeflow-system}}
