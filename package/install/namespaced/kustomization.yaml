# The namespaced flavour, which is the default.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# As listed, with the Configuration last. ../base/function.yaml says why.
sortOptions:
  order: fifo
resources:
  - ../base
  - admission.yaml
  - configuration.yaml
patches:
  - path: read-managed-resources.yaml
    target:
      kind: ClusterRole
      name: appdeps:(tenant|viewer|auditor)
