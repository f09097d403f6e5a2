# Put an Ingress in front of this, or make it a LoadBalancer.
apiVersion: v1
kind: Service
metadata:
  name: heatstack-api
  labels:
    app.kubernetes.io/name: heatstack-api
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: heatstack-api
  ports:
    - name: api
      port: 8004
      targetPort: api
      appProtocol: https
---
# Apart from the one above, so that a load balancer does not publish the metrics.
apiVersion: v1
kind: Service
metadata:
  name: heatstack-api-metrics
  labels:
    app.kubernetes.io/name: heatstack-api
    app.kubernetes.io/component: metrics
spec:
  selector:
    app.kubernetes.io/name: heatstack-api
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
