# It has the base settings, which require a team tag.
apiVersion: deps.cloudctl.io/v1alpha1
kind: AppDependencies
metadata:
  name: web
  namespace: storefront
spec:
  tags:
    team: storefront
  s3:
    resources:
      - name: page-views
        sharedWith:
          - namespace: research-ml
            name: recommender
