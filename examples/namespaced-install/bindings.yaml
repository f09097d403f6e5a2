apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: heatstack-operator, namespace: team-a}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: heatstack-operator}
subjects:
  - {kind: ServiceAccount, name: heatstack-operator, namespace: heatstack-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: heatstack-operator, namespace: team-b}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: heatstack-operator}
subjects:
  - {kind: ServiceAccount, name: heatstack-operator, namespace: heatstack-system}
