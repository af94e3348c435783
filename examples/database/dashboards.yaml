# Its pods get a security group that the database admits.
apiVersion: deps.cloudctl.io/v1alpha1
kind: AppDependencies
metadata:
  name: dashboards
  namespace: insights
spec:
  rds:
    consumes:
      - namespace: accounts
        name: members
        resourceName: main
