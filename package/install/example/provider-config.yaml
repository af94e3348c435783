# Not in the kustomization: its kind exists only once the providers are installed. Apply it then.
# For the claim flavour, write `apiVersion: aws.upbound.io/v1beta1` and `kind: ProviderConfig`.
apiVersion: aws.m.upbound.io/v1beta1
kind: ClusterProviderConfig
metadata:
  name: default
spec:
  credentials:
    source: IRSA
