apiVersion: apps/v1
kind: Deployment
metadata:
  name: heatstack-operator
  labels:
    app.kubernetes.io/name: heatstack-operator
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: heatstack-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: heatstack-operator
    spec:
      serviceAccountName: heatstack-operator
      # A Service named heatstack-something would otherwise set HEATSTACK_* variables.
      enableServiceLinks: false
      securityContext:
        # The image names the user. OpenShift refuses a Pod that asks for a fixed one.
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: heatstack-operator
      containers:
        - name: operator
          image: heatstack-operator
          imagePullPolicy: IfNotPresent
          args:
            - --leader-elect
            - --metrics-address=:8080
            # Add --signal-url once guests can reach the Service: see docs/signals.md.
            - --signal-address=:8000
          ports:
            - name: metrics
              containerPort: 8080
            - name: signals
              containerPort: 8000
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 20
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: heatstack-operator
  labels:
    app.kubernetes.io/name: heatstack-operator
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: heatstack-operator
