# Its table is in eu-west-1, and it reads a bucket in eu-central-1.
apiVersion: deps.cloudctl.io/v1alpha1
kind: AppDependencies
metadata:
  name: recommender
  namespace: research-ml
spec:
  tags:
    team: research
  dynamodb:
    resources:
      - name: suggestions
        partitionKey: customerId
  s3:
    consumes:
      - namespace: storefront
        name: web
        resourceName: page-views
