apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: heatstack-system
resources:
  - ../crds
  - namespace.yaml
  - admission.yaml
  - namespace-deletion.yaml
  - rbac.yaml
  - flow-schema.yaml
  - user-roles.yaml
  - deployment.yaml
  - metrics.yaml
  - signals.yaml
images:
  # Name your registry's copy here or in an overlay: see docs/install.md.
  - name: heatstack-operator
    newName: heatstack-operator
    newTag: 0.1.0
transformers:
  # kustomize does not know that admission policies and FlowSchemas have no namespace.
  - |
    apiVersion: builtin
    kind: PatchTransformer
    metadata: {name: cluster-scoped}
    target: {group: (admissionregistration|flowcontrol.apiserver).k8s.io}
    patch: '[{"op": "remove", "path": "/metadata/namespace"}]'
