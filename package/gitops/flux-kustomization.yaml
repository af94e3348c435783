# Flux reads an app rightly by itself, once the app has a status. Until then it counts any object as ready.
# The expressions close that gap.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: checkout-dependencies
  namespace: flux-system
spec:
  interval: 10m
  timeout: 30m
  path: ./checkout/dependencies
  prune: true
  wait: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  healthCheckExprs:
    - apiVersion: deps.cloudctl.io/v1alpha1
      kind: AppDependencies
      inProgress: >-
        !status.conditions.exists(c, c.type == 'Synced' && c.observedGeneration == metadata.generation)
      failed: >-
        status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')
      current: >-
        status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
        status.conditions.exists(c, c.type == 'Synced' && c.status == 'True') &&
        status.conditions.exists(c, c.type == 'Reconciling' && c.status == 'False')
