apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  name: network
spec:
  cloud:
    secretRef: {name: openstack}
  template:
    configMapKeyRef: {name: network, key: network.yaml}
---
apiVersion: heatstack.dev/v1
kind: HeatStack
metadata:
  name: web
spec:
  cloud:
    secretRef: {name: openstack}
  template:
    configMapKeyRef: {name: web, key: web.yaml}
  environments:
    - configMapKeyRef: {name: web, key: environment.yaml}
  files:
    lib/server.yaml:
      configMapKeyRef: {name: web, key: server.yaml}
  filesFrom:
    - {configMapRef: {name: web-scripts}, prefix: scripts/}
  parametersFrom:
    - {name: network, stackOutputRef: {name: network, key: id}}
    - {name: admin_password, secretKeyRef: {name: web, key: admin_password}}
  outputsTo:
    configMap: web-outputs
