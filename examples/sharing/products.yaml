# The owner lists who may use each resource, and at what level.
apiVersion: deps.cloudctl.io/v1alpha1
kind: AppDependencies
metadata:
  name: products
  namespace: catalog
spec:
  sqs:
    resources:
      - name: price-changes
        dlq: true
        sharedWith:
          # It can send, but cannot read what others sent.
          - namespace: suppliers
            name: importer
            access: WriteOnly
  s3:
    resources:
      - name: photos
        encryption:
          enabled: true
        sharedWith:
          # ReadOnly is the default. The bucket's key comes with the grant.
          - namespace: search
            name: indexer
          - namespace: suppliers
            name: importer
            access: ReadWrite
            prefix: incoming/
  dynamodb:
    resources:
      - name: items
        partitionKey: sku
        sharedWith:
          - namespace: search
            name: indexer
