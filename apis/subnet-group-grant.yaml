# Generated from function/api by npm run generate. Do not edit.
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: rdssubnetgroupgrants.deps.cloudctl.io
spec:
  group: deps.cloudctl.io
  names:
    kind: RDSSubnetGroupGrant
    plural: rdssubnetgroupgrants
  scope: Cluster
  enforcedCompositionRef:
    name: rdssubnetgroupgrants.deps.cloudctl.io
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      additionalPrinterColumns:
        - name: SUBNET-GROUP
          type: string
          jsonPath: .spec.dbSubnetGroupName
        - name: NAMESPACES
          type: string
          jsonPath: .spec.allowedNamespaces
      schema:
        openAPIV3Schema:
          description: Lets the apps of some namespaces put databases in a DB subnet group.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              required:
                - dbSubnetGroupName
                - allowedNamespaces
              properties:
                dbSubnetGroupName:
                  description: The name of a DB subnet group that exists in AWS.
                  type: string
                  maxLength: 255
                allowedNamespaces:
                  description: "The namespaces whose apps may put databases in it. Each is an exact name: there are no wildcards."
                  type: array
                  minItems: 1
                  maxItems: 100
                  x-kubernetes-list-type: set
                  items:
                    type: string
