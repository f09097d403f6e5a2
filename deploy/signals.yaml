# Every replica answers signals, leader or not. Put an Ingress in front of this, or make it a LoadBalancer.
apiVersion: v1
kind: Service
metadata:
  name: heatstack-signals
  labels:
    app.kubernetes.io/name: heatstack-operator
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: heatstack-operator
  ports:
    - name: signals
      port: 8000
      targetPort: signals
