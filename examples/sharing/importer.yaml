# A consumer never states a level: the owner chooses it.
apiVersion: deps.cloudctl.io/v1alpha1
kind: AppDependencies
metadata:
  name: importer
  namespace: suppliers
spec:
  sqs:
    consumes:
      - namespace: catalog
        name: products
        resourceName: price-changes
  s3:
    consumes:
      - namespace: catalog
        name: products
        resourceName: photos
