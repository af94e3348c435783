# A consumer asks for what it needs. It gets it only while the owner lists it too.
apiVersion: deps.cloudctl.io/v1alpha1
kind: AppDependencies
metadata:
  name: indexer
  namespace: search
spec:
  s3:
    consumes:
      - namespace: catalog
        name: products
        resourceName: photos
  dynamodb:
    consumes:
      - namespace: catalog
        name: products
        resourceName: items
