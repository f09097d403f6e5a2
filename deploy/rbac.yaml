apiVersion: v1
kind: ServiceAccount
metadata:
  name: heatstack-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: heatstack-operator
rules:
  # patch is for the finalizer.
  - apiGroups: [heatstack.dev]
    resources: [heatstacks]
    verbs: [get, list, watch, patch]
  - apiGroups: [heatstack.dev]
    resources: [heatstacks/status]
    verbs: [patch]
  # Sources, credentials, state and outputsTo.
  - apiGroups: ['']
    resources: [secrets]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get, list, watch, create, update, delete]
  # filesFrom[].sourceRef.
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories, ocirepositories, buckets]
    verbs: [get]
  # To tell how far Argo CD has come with a commit. It has no effect where this role is bound in a namespace.
  - apiGroups: [argoproj.io]
    resources: [applications]
    verbs: [list]
  - apiGroups: ['']
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: heatstack-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: heatstack-operator
subjects:
  - kind: ServiceAccount
    name: heatstack-operator
---
# To tell an uninstall from the deletion of a stack, and to learn the ranges of the cluster's Services and Pods.
# Bound cluster-wide even when the role above is not.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: heatstack-operator-crd-reader
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [heatstacks.heatstack.dev]
    verbs: [get]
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
  name: heatstack-operator-crd-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: heatstack-operator-crd-reader
subjects:
  - kind: ServiceAccount
    name: heatstack-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: heatstack-operator-leader-election
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: heatstack-operator-leader-election
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: heatstack-operator-leader-election
subjects:
  - kind: ServiceAccount
    name: heatstack-operator
