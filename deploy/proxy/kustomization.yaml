# Gives the operator and heatstack-api the keys of the Secret heatstack-proxy, which you make, as variables:
# HTTPS_PROXY, HTTP_PROXY and NO_PROXY. See docs/install.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment, name: heatstack-(operator|api)}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/envFrom, value: [{secretRef: {name: heatstack-proxy}}]}
