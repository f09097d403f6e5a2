# The operator and heatstack-api behind a proxy, with a CA bundle. They need the Secret heatstack-proxy and the
# ConfigMap heatstack-ca-bundle in heatstack-system.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../heat-api-namespaced-install
components:
  - ../../deploy/proxy
  - ../../deploy/ca-bundle
