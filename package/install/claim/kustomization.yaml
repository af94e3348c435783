# The claim flavour. Its managed resources are cluster-scoped, so tenants get no right to read them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# As listed, with the Configuration last. ../base/function.yaml says why.
sortOptions:
  order: fifo
resources:
  - ../base
  - admission.yaml
  - configuration.yaml
