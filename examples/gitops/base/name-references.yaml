# The fields of a HeatStack that name other objects, so that kustomize follows hashes, prefixes and suffixes.
#
# spec.files is a map, and kustomize has no wildcard for keys. Each file that comes from a ConfigMap or Secret needs a
# line of its own, with any slash escaped. spec.filesFrom needs none.
nameReference:
  - kind: ConfigMap
    version: v1
    fieldSpecs:
      - {kind: HeatStack, path: spec/template/configMapKeyRef/name}
      - {kind: HeatStack, path: spec/environments/configMapKeyRef/name}
      - {kind: HeatStack, path: spec/filesFrom/configMapRef/name}
      - {kind: HeatStack, path: spec/parametersFrom/configMapKeyRef/name}
      - {kind: HeatStack, path: 'spec/files/lib\/server.yaml/configMapKeyRef/name'}
  - kind: Secret
    version: v1
    fieldSpecs:
      - {kind: HeatStack, path: spec/cloud/secretRef/name}
      - {kind: HeatStack, path: spec/template/secretKeyRef/name}
      - {kind: HeatStack, path: spec/environments/secretKeyRef/name}
      - {kind: HeatStack, path: spec/template/secretRef/name}
      - {kind: HeatStack, path: spec/environments/secretRef/name}
      - {kind: HeatStack, path: spec/filesFrom/secretRef/name}
      - {kind: HeatStack, path: spec/filesFrom/archive/secretRef/name}
      - {kind: HeatStack, path: spec/parametersFrom/secretKeyRef/name}
      - {kind: HeatStack, path: spec/adopt/valuesFrom/secretKeyRef/name}
      - {kind: HeatStack, path: 'spec/files/lib\/server.yaml/secretKeyRef/name'}
      - {kind: HeatStack, path: 'spec/files/lib\/server.yaml/secretRef/name'}
  - kind: GitRepository
    group: source.toolkit.fluxcd.io
    fieldSpecs:
      - {kind: HeatStack, path: spec/filesFrom/sourceRef/name}
  - kind: OCIRepository
    group: source.toolkit.fluxcd.io
    fieldSpecs:
      - {kind: HeatStack, path: spec/filesFrom/sourceRef/name}
  - kind: Bucket
    group: source.toolkit.fluxcd.io
    fieldSpecs:
      - {kind: HeatStack, path: spec/filesFrom/sourceRef/name}
  - kind: HeatStack
    group: heatstack.dev
    fieldSpecs:
      - {kind: HeatStack, path: spec/dependsOn/name}
      - {kind: HeatStack, path: spec/parametersFrom/stackOutputRef/name}
      - {kind: HeatStack, path: spec/moved/stack}
