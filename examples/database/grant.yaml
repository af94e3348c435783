# The platform team says which namespaces may put databases in a subnet group.
apiVersion: deps.cloudctl.io/v1alpha1
kind: RDSSubnetGroupGrant
metadata:
  name: private-data
spec:
  dbSubnetGroupName: private-data
  allowedNamespaces: [accounts]
