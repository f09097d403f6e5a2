# heatstack-api, for the projects whose namespaces are labelled. It needs deploy/, and an overlay that gives --auth-url:
# see docs/heat-api.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: heatstack-system
resources:
  - rbac.yaml
  - deployment.yaml
  - services.yaml
images:
  - name: heatstack-operator
    newName: heatstack-operator
    newTag: 0.1.0
