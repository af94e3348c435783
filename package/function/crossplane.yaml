apiVersion: meta.pkg.crossplane.io/v1
kind: Function
metadata:
  name: function-app-dependencies
  annotations:
    meta.crossplane.io/license: Apache-2.0
    meta.crossplane.io/description: >-
      Turns an AppDependencies object into AWS resources, a least-privilege IAM role and a ConfigMap.
spec:
  capabilities: [composition]
  crossplane:
    version: ">=v2.2.0-0"
