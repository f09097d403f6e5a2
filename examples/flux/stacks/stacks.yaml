apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  name: network
spec:
  cloud:
    secretRef: {name: openstack}
  template: {file: templates/network.yaml}
  filesFrom:
    - sourceRef: {kind: GitRepository, name: infrastructure}
---
apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  name: web
spec:
  cloud:
    secretRef: {name: openstack}
  template: {file: templates/web.yaml}
  filesFrom:
    - sourceRef: {kind: GitRepository, name: infrastructure}
  parameters:
    image: cirros
    flavor: ${flavor}
  parametersFrom:
    - {name: network, stackOutputRef: {name: network, key: id}}
