# A deleted app is gone at once, and its role only later. A namespace that is deleted in between would hang.
# While appdeps-namespace refuses too, the API server reports either of the two. So this one gives its command as well.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: appdeps-namespace-roles
spec:
  failurePolicy: Ignore
  paramKind: { apiVersion: iam.aws.m.upbound.io/v1beta1, kind: Role }
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [DELETE]
        resources: [namespaces]
  matchConditions:
    - name: first-delete
      expression: "!has(oldObject.metadata.deletionTimestamp)"
  variables:
    - { name: crossplaneNamespace, expression: "'crossplane-system'" }
    - { name: adminGroup, expression: "'appdeps:admins'" }
  validations:
    - expression: "false"
      reason: Forbidden
      messageExpression: >-
        'The namespace still has the role of an app. Delete its apps: ' +
        'kubectl delete appdeps --all -n ' + oldObject.metadata.name + ' --cascade=foreground ' +
        'and then run: kubectl wait --for=delete ' +
        'roles.iam.aws.m.upbound.io/' + params.metadata.name + ' -n ' + oldObject.metadata.name
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: appdeps-namespace-roles
spec:
  policyName: appdeps-namespace-roles
  validationActions: [Deny]
  paramRef:
    selector:
      matchLabels: { cloudctl.io/managed: "true" }
    parameterNotFoundAction: Allow
