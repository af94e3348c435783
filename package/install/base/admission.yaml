# Both policies start with the same two variables, so that one patch changes both: see ../example.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: appdeps-status
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [deps.cloudctl.io]
        apiVersions: ["*"]
        operations: [UPDATE]
        resources: [appdependencies/status, xappdependencies/status]
      - apiGroups: [deps.cloudctl.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [xappdependencies]
  variables:
    - name: crossplaneNamespace
      expression: "'crossplane-system'"
    - name: adminGroup
      expression: "'appdeps:admins'"
    - name: trusted
      expression: >-
        request.userInfo.username == 'system:serviceaccount:' + variables.crossplaneNamespace + ':crossplane' ||
        (has(request.userInfo.groups) && variables.adminGroup in request.userInfo.groups)
    - name: status
      expression: has(request.subResource) && request.subResource == 'status'
  validations:
    - expression: variables.trusted || !variables.status
      reason: Forbidden
      message: Only Crossplane writes the status of an app. Change its spec instead.
    # A claim's composite takes its identity from spec.claimRef, so whoever writes its spec can act as any app.
    - expression: variables.trusted || variables.status || (oldObject != null && object.spec == oldObject.spec)
      reason: Forbidden
      message: Only Crossplane writes the spec of an XAppDependencies. Change the AppDependencies claim instead.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: appdeps-status
spec:
  policyName: appdeps-status
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: appdeps-managed-resources
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiVersions: ["*"]
        operations: [CREATE, UPDATE, DELETE]
        resources: ["*/*"]
        apiGroups:
          - cloudformation.aws.m.upbound.io
          - cloudformation.aws.upbound.io
          - cloudwatch.aws.m.upbound.io
          - cloudwatch.aws.upbound.io
          - dynamodb.aws.m.upbound.io
          - dynamodb.aws.upbound.io
          - ec2.aws.m.upbound.io
          - ec2.aws.upbound.io
          - eks.aws.m.upbound.io
          - eks.aws.upbound.io
          - iam.aws.m.upbound.io
          - iam.aws.upbound.io
          - kms.aws.m.upbound.io
          - kms.aws.upbound.io
          - rds.aws.m.upbound.io
          - rds.aws.upbound.io
          - s3.aws.m.upbound.io
          - s3.aws.upbound.io
          - sns.aws.m.upbound.io
          - sns.aws.upbound.io
          - sqs.aws.m.upbound.io
          - sqs.aws.upbound.io
  # Any one mark makes an object ours, before or after the write. So the label cannot be stripped, and nobody can
  # plant an unlabelled object under one of our names for Crossplane to take over, foreign fields and all.
  matchConditions:
    - name: ours
      expression: >-
        [object, oldObject].exists(o, o != null && (
          (has(o.metadata.name) && o.metadata.name.startsWith('appdeps-')) ||
          (has(o.metadata.labels) && 'cloudctl.io/managed' in o.metadata.labels) ||
          (has(o.metadata.annotations) && o.metadata.annotations.exists(key, key.startsWith('cloudctl.io/'))) ||
          (has(o.metadata.ownerReferences) &&
            o.metadata.ownerReferences.exists(owner, owner.apiVersion.startsWith('deps.cloudctl.io/')))))
  variables:
    - name: crossplaneNamespace
      expression: "'crossplane-system'"
    - name: adminGroup
      expression: "'appdeps:admins'"
    - name: trusted
      expression: >-
        request.userInfo.username == 'system:serviceaccount:' + variables.crossplaneNamespace + ':crossplane' ||
        (has(request.userInfo.groups) && variables.adminGroup in request.userInfo.groups)
    # Crossplane names a provider's ServiceAccount after its revision, unless a runtime configuration names it.
    - name: provider
      expression: >-
        request.userInfo.username.matches('^system:serviceaccount:' + variables.crossplaneNamespace +
          ':([a-z0-9-]+-)?provider-aws(-[a-z0-9-]+)?$')
    - name: collector
      expression: >-
        request.userInfo.username in [
          'system:serviceaccount:kube-system:generic-garbage-collector',
          'system:serviceaccount:kube-system:namespace-controller',
          'system:kube-controller-manager']
  validations:
    - expression: >-
        variables.trusted ||
        (variables.provider && request.operation == 'UPDATE') ||
        (variables.collector && request.operation != 'CREATE')
      reason: Forbidden
      messageExpression: >-
        'This managed resource belongs to an AppDependencies, or is named, labelled or annotated as if it did. ' +
        'Change the app instead, or ask a member of the group ' + variables.adminGroup + '.'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: appdeps-managed-resources
spec:
  policyName: appdeps-managed-resources
  validationActions: [Deny]
