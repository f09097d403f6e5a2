# The operator, with rights in the namespaces team-a and team-b alone. They must exist.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../deploy
  - bindings.yaml
patches:
  - patch: |
      $patch: delete
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: heatstack-operator}
  - target: {kind: Deployment, name: heatstack-operator}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --namespace=team-a}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --namespace=team-b}
