# The operator and heatstack-api, with rights in the namespaces team-a and team-b alone. Label each namespace
# heatstack.dev/project=<project id>, and make the TLS Secret heatstack-api-tls in heatstack-system.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../namespaced-install
  - ../../deploy/heat-api
  - bindings.yaml
patches:
  - patch: |
      $patch: delete
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: heatstack-api}
  - target: {kind: Deployment, name: heatstack-api}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: '--auth-url=https://keystone.example.com/v3'}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --namespace=team-a}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --namespace=team-b}
