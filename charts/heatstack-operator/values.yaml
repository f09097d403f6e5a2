image:
  repository: heatstack-operator
  # Empty for the chart's appVersion.
  tag: ''
  # sha256:..., which beats the tag.
  digest: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Tells apart clusters that run stacks of the same names in one project. A cluster that replaces another keeps its name.
clusterName: ''

# For each shard. One leads, and the others stand by and answer signals.
replicas: 2

# Run only these namespaces' stacks, with rights in them alone. They must exist. Empty for the whole cluster.
namespaces: []

# One Deployment each. Every stack must match exactly one selector. Empty for one Deployment that runs them all.
#   - {name: large, selector: size=large, replicas: 2, resources: {limits: {memory: 4Gi}}}
#   - {name: rest, selector: size!=large}
shards: []

# CIDRs that clouds and template URLs may reach although they are refused by default.
allowNetworks: []
logLevel: info
# Other flags, such as --max-resources=20000.
extraArgs: []

signals:
  # Where guests and alarms reach the Service. Empty for the Ingress's URL, if there is one.
  url: ''
  # Accept an http URL, or an Ingress without TLS. Signal tokens then travel in clear text.
  allowHttp: false
  # A kubernetes.io/tls Secret, with which the operator itself serves TLS.
  tlsSecret: ''
  service:
    type: ClusterIP
    port: 8000
    annotations: {}
    loadBalancerSourceRanges: []
  ingress:
    enabled: false
    host: ''
    className: ''
    # A kubernetes.io/tls Secret, with which the Ingress serves TLS.
    tlsSecret: ''
    annotations: {}

monitoring:
  # These two need the Prometheus Operator's CRDs.
  serviceMonitor:
    enabled: false
    labels: {}
  prometheusRule:
    enabled: false
    labels: {}
  # A ConfigMap for Grafana's sidecar.
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: '1'

# A cluster has one of each of these three: turn them off in a second release.
crd:
  enabled: true
admissionPolicy:
  enabled: true
userRoles:
  enabled: true

serviceAccount:
  annotations: {}
podDisruptionBudget:
  enabled: true

resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 1Gi}
# The image names the user. OpenShift refuses a Pod that asks for a fixed one.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
podAnnotations: {}
podLabels: {}
priorityClassName: ''
nodeSelector: {}
tolerations: []
affinity: {}
# One without a labelSelector spreads each shard's own Pods.
topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}
env: []
volumes: []
volumeMounts: []
