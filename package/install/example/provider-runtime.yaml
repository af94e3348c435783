# Runs every AWS provider under one ServiceAccount, and so under one IAM role.
# Leave this file out if the cluster's AWS providers already have credentials.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: provider-aws
  namespace: crossplane-system
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/appdeps-provider
---
apiVersion: pkg.crossplane.io/v1beta1
kind: DeploymentRuntimeConfig
metadata:
  name: provider-aws
spec:
  deploymentTemplate:
    spec:
      selector: {}
      template:
        spec:
          serviceAccountName: provider-aws
          containers:
            - name: package-runtime
---
apiVersion: pkg.crossplane.io/v1beta1
kind: ImageConfig
metadata:
  name: provider-aws
spec:
  matchImages:
    - prefix: xpkg.crossplane.io/crossplane-contrib/provider-aws-
  runtime:
    configRef:
      name: provider-aws
