# A platform team's own overlay. Copy the folder, and replace the account, region, cluster and roles.
# Nothing of it is in install.yaml, so applying a release never puts these example values over your own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# As listed, with the packages last. ../base/function.yaml says why.
sortOptions:
  order: fifo
resources:
  - settings.yaml
  - provider-runtime.yaml
  - ../namespaced # or ../claim
components:
  - ../aws-reader
patches:
  - target:
      kind: DeploymentRuntimeConfig
      name: function-app-dependencies
    patch: |-
      - op: add
        path: /spec/serviceAccountTemplate/metadata/annotations
        value:
          eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/appdeps-reader
  # Who may write past the admission policies, and where Crossplane runs. These are the defaults.
  - target:
      kind: ValidatingAdmissionPolicy
      name: appdeps-.*
    patch: |-
      - op: replace
        path: /spec/variables/0/expression
        value: "'crossplane-system'"
      - op: replace
        path: /spec/variables/1/expression
        value: "'appdeps:admins'"
