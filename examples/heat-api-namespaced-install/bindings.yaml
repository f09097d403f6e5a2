apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: heatstack-api, namespace: team-a}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: heatstack-api}
subjects:
  - {kind: ServiceAccount, name: heatstack-api, namespace: heatstack-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: heatstack-api, namespace: team-b}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: heatstack-api}
subjects:
  - {kind: ServiceAccount, name: heatstack-api, namespace: heatstack-system}
