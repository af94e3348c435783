# Resources that were made before, by other means and under other names.
apiVersion: deps.cloudctl.io/v1alpha1
kind: AppDependencies
metadata:
  name: stock
  namespace: warehouse
spec:
  sqs:
    resources:
      # Managed from now on. What the entry does not state stays as it is.
      - name: picks
        externalName: warehouse-pick-requests
        adopt: true
  dynamodb:
    resources:
      # The role and the ConfigMap cover it, but the table itself is never changed or tagged.
      - name: postcodes
        externalName: company-postcodes
        observeOnly: true
        partitionKey: postcode
