# Bind these with a RoleBinding in a team's namespace. They are not aggregated into Kubernetes' own edit and view
# roles, because the right to create an app is the right to spend money.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: appdeps:tenant
rules:
  - apiGroups: [deps.cloudctl.io]
    resources: [appdependencies]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: appdeps:viewer
rules:
  - apiGroups: [deps.cloudctl.io]
    resources: [appdependencies]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [get, list, watch]
---
# For `appdeps plan --from cluster` and `kubectl appdeps orphans`. Bind it with a ClusterRoleBinding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: appdeps:auditor
rules:
  - apiGroups: [deps.cloudctl.io]
    resources: [appdependencies, xappdependencies, rdssubnetgroupgrants]
    verbs: [get, list, watch]
  - apiGroups: [apiextensions.crossplane.io]
    resources: [environmentconfigs]
    resourceNames: [app-dependencies]
    verbs: [get]
  - apiGroups: [pkg.crossplane.io]
    resources: [functions]
    verbs: [list]
  - apiGroups: [""]
    resources: [serviceaccounts, events]
    verbs: [get, list]
