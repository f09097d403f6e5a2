# Kubernetes gives priority only to the Leases of kube-system's accounts. Without this, a busy API server queues the
# renewals with the operator's other requests, and the leader may lose its Lease.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: heatstack-operator-leader-election
spec:
  priorityLevelConfiguration: {name: leader-election}
  matchingPrecedence: 200
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount:
            name: heatstack-operator
            namespace: heatstack-system
      resourceRules:
        - apiGroups: [coordination.k8s.io]
          resources: [leases]
          namespaces: [heatstack-system]
          verbs: [get, list, create, update, patch]
