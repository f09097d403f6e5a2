apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: heatstack-system
resources:
  - ../crds
  - namespace.yaml
  - rbac.yaml
  - deployment.yaml
  - signals.yaml
images:
  # No image is published: build the Dockerfile, push it, and name it here.
  - name: heatstack-operator
    newName: heatstack-operator
    newTag: 0.1.0
