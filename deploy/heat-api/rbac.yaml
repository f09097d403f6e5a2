apiVersion: v1
kind: ServiceAccount
metadata:
  name: heatstack-api
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: heatstack-api
rules:
  - apiGroups: [heatstack.dev]
    resources: [heatstacks]
    verbs: [get, list, watch, create, patch, delete]
  # Input, credentials, state, signals and software configs.
  - apiGroups: ['']
    resources: [secrets]
    verbs: [get, list, watch, create, patch, delete]
  # What is remembered of deleted stacks, and the sources of other HeatStacks.
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get, list, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: heatstack-api
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: heatstack-api
subjects:
  - kind: ServiceAccount
    name: heatstack-api
---
# To find each project's namespace, and to learn the ranges of the cluster's Services and Pods.
# Bound cluster-wide even when the role above is not.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: heatstack-api-cluster-reader
rules:
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [servicecidrs]
    verbs: [list]
  - apiGroups: ['']
    resources: [nodes]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: heatstack-api-cluster-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: heatstack-api-cluster-reader
subjects:
  - kind: ServiceAccount
    name: heatstack-api
