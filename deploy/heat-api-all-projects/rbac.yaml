# Each project gets the namespace heat-<project id> on first use. If that name is taken, the API reads its label.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: heatstack-api-all-projects
rules:
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: heatstack-api-all-projects
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: heatstack-api-all-projects
subjects:
  - kind: ServiceAccount
    name: heatstack-api
    namespace: heatstack-system
