# Turns the read-only AWS reader on. Give the ServiceAccount crossplane-system/function-app-dependencies a role as
# well: by a Pod Identity association, or by the IRSA annotation as in ../example.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target:
      kind: DeploymentRuntimeConfig
      name: function-app-dependencies
    patch: |-
      - op: add
        path: /spec/deploymentTemplate/spec/template/spec/containers/0/env/-
        value:
          name: APPDEPS_AWS_READS
          value: "true"
      # Without a role of its own, the reader must fail rather than borrow the node's.
      - op: add
        path: /spec/deploymentTemplate/spec/template/spec/containers/0/env/-
        value:
          name: AWS_EC2_METADATA_DISABLED
          value: "true"
