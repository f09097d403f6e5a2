apiVersion: apps/v1
kind: Deployment
metadata:
  name: heatstack-api
  labels:
    app.kubernetes.io/name: heatstack-api
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: heatstack-api
  template:
    metadata:
      labels:
        app.kubernetes.io/name: heatstack-api
    spec:
      serviceAccountName: heatstack-api
      # The Service heatstack-api would otherwise set HEATSTACK_API_* variables.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: heatstack-api
      volumes:
        # A kubernetes.io/tls Secret that you make. Every request carries a Keystone token.
        - name: api-tls
          secret: {secretName: heatstack-api-tls}
      containers:
        - name: api
          image: heatstack-operator
          imagePullPolicy: IfNotPresent
          # The image starts the operator. These are its flags for Node, which the Dockerfile explains.
          command:
            - node
            - --min-semi-space-size=8
            - --max-semi-space-size=8
            - --heap-growing-percent=50
            - --memory-saver-mode
            - /app/bin/heatstack-api.js
          # Add --auth-url, and the operator's --signal-url, --allow-network and limits per stack.
          args:
            - --address=:8004
            - --metrics-address=:8080
            - --tls-cert=/etc/api-tls/tls.crt
            - --tls-key=/etc/api-tls/tls.key
          ports:
            - name: api
              containerPort: 8004
            - name: metrics
              containerPort: 8080
          startupProbe:
            httpGet: {path: /healthz, port: api, scheme: HTTPS}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: api, scheme: HTTPS}
            periodSeconds: 20
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: api, scheme: HTTPS}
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
          volumeMounts:
            - {name: api-tls, mountPath: /etc/api-tls, readOnly: true}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: heatstack-api
  labels:
    app.kubernetes.io/name: heatstack-api
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: heatstack-api
