# Makes the operator and heatstack-api trust the key ca.crt of the ConfigMap heatstack-ca-bundle, which you make.
# See docs/install.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment, name: heatstack-operator}
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: heatstack-operator}
      spec:
        template:
          spec:
            volumes:
              - name: ca-bundle
                configMap: {name: heatstack-ca-bundle, items: [{key: ca.crt, path: ca.crt}]}
            containers:
              - name: operator
                env: [{name: NODE_EXTRA_CA_CERTS, value: /etc/ca-bundle/ca.crt}]
                volumeMounts: [{name: ca-bundle, mountPath: /etc/ca-bundle, readOnly: true}]
  - target: {kind: Deployment, name: heatstack-api}
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: heatstack-api}
      spec:
        template:
          spec:
            volumes:
              - name: ca-bundle
                configMap: {name: heatstack-ca-bundle, items: [{key: ca.crt, path: ca.crt}]}
            containers:
              - name: api
                env: [{name: NODE_EXTRA_CA_CERTS, value: /etc/ca-bundle/ca.crt}]
                volumeMounts: [{name: ca-bundle, mountPath: /etc/ca-bundle, readOnly: true}]
