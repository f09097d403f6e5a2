# Kubernetes folds view into edit, and edit into admin. Neither role writes the status or reads a Secret.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: heatstack-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: 'true'
rules:
  - apiGroups: [heatstack.dev]
    resources: [heatstacks]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: heatstack-edit
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: 'true'
rules:
  - apiGroups: [heatstack.dev]
    resources: [heatstacks]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
