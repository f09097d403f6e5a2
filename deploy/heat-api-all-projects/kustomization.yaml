# Instead of deploy/heat-api, for a cloud's operator: heatstack-api serves every project.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: heatstack-system
resources:
  - ../heat-api
  - rbac.yaml
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --all-projects}
