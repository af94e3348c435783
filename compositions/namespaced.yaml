# Generated from function/api by npm run generate. Do not edit.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: appdependencies.deps.cloudctl.io
spec:
  compositeTypeRef:
    apiVersion: deps.cloudctl.io/v1alpha1
    kind: AppDependencies
  mode: Pipeline
  pipeline:
    - step: app-dependencies
      functionRef:
        name: appdeps-function-app-dependencies
