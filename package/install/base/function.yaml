# The Configuration would install the function by itself, under this name. But Crossplane neither gives a dependency
# a runtime configuration nor upgrades it.
# Apply this after its runtime configuration, or it reports an error at first. Apply it before the Configuration, or
# Crossplane may create it while kubectl does, and kubectl fails with AlreadyExists.
apiVersion: pkg.crossplane.io/v1
kind: Function
metadata:
  name: appdeps-function-app-dependencies
spec:
  package: ghcr.io/appdeps/function-app-dependencies:v0.2.0
  runtimeConfigRef:
    name: function-app-dependencies
