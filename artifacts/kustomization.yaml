apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - install.yaml
# The policy that guards the volume must come after the volume when deleting.
sortOptions:
  order: fifo
