apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: heatstack-operator
  labels:
    app.kubernetes.io/name: heatstack-operator
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/component: metrics
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [heatstack-operator, heatstack-api]}
  endpoints:
    - port: metrics
      interval: 30s
      # Otherwise Prometheus renames our `service` label, to make room for the name of the Kubernetes Service.
      honorLabels: true
