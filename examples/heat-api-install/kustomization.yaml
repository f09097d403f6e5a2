# The operator, and heatstack-api for every project. It needs the TLS Secret heatstack-api-tls in heatstack-system.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../deploy
  - ../../deploy/heat-api-all-projects
patches:
  - target: {kind: Deployment, name: heatstack-api}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: '--auth-url=https://keystone.example.com/v3'}
  # Both programs get these, and any limit per stack, so that the API accepts exactly what the operator runs.
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: '--signal-url=https://signals.example.com'}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --allow-network=192.0.2.0/24}
