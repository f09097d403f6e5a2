apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - stacks.yaml
configurations:
  - name-references.yaml
generatorOptions:
  annotations:
    # Flux's postBuild would otherwise rewrite ${NAME} in templates and boot scripts.
    kustomize.toolkit.fluxcd.io/substitute: disabled
configMapGenerator:
  - name: network
    files: [network.yaml]
  - name: web
    files: [web.yaml, environment.yaml, lib/server.yaml]
  - name: web-scripts
    files: [scripts/boot.sh]
secretGenerator:
  - name: web
    literals: [admin_password=change-me]
