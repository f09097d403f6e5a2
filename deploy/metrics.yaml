apiVersion: v1
kind: Service
metadata:
  name: heatstack-metrics
  labels:
    app.kubernetes.io/name: heatstack-operator
    app.kubernetes.io/component: metrics
spec:
  selector:
    app.kubernetes.io/name: heatstack-operator
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
