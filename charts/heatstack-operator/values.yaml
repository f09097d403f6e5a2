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
# The way to clouds, identity providers and template URLs. The Kubernetes API and Flux's artifacts are reached directly.
proxy:
  # URLs such as http://proxy.example:3128, for HTTPS_PROXY and HTTP_PROXY.
  https: ''
  http: ''
  # In place of those two, for URLs with a password: a Secret whose keys become variables, such as HTTPS_PROXY.
  secret: ''
  # Hosts, domains and CIDRs that are reached directly, for NO_PROXY.
  noProxy: []
  # Hosts and domains whose names the proxy may resolve although they have no verified TLS.
  trustedHosts: []
# PEM certificates that are trusted beside the public authorities. Name a ConfigMap or a Secret.
caBundle:
  configMap: ''
  secret: ''
  key: ca.crt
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

# Heat's REST API. It shares the operator's image, namespaces, signal URL, networks, limits per stack and Pod settings.
heatApi:
  enabled: false
  # The Keystone whose tokens are trusted. Required.
  authUrl: ''
  # Where stacks are built, if the cloud has several regions.
  region: ''
  # Serve every project, each in a namespace heat-<project id>. Otherwise only those that a namespace's label
  # heatstack.dev/project names.
  allProjects: false
  # Where clients reach the Service. Empty for the Ingress's URL, if there is one, or else each request's Host.
  url: ''
  # A kubernetes.io/tls Secret, with which the API itself serves TLS. It may be empty if a proxy serves an https URL.
  tlsSecret: heatstack-api-tls
  # Accept clients without TLS. Keystone tokens then travel in clear text.
  allowHttp: false
  replicas: 2
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}
  # Other flags, such as --max-requests-per-second=500.
  extraArgs: []
  service:
    type: ClusterIP
    port: 8004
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

# The process itself needs about 200 MiB, and one stack at the default limits about 750 MiB. The workers' heaps follow the limit.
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
