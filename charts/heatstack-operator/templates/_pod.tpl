{{/* The parts that the operator's Pods and the API's have in common. */}}
{{- define "heatstack.podSettings" -}}
enableServiceLinks: false
securityContext: {{- toYaml .values.podSecurityContext | nindent 2 }}
{{- range $field, $value := pick .values "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
{{- with $value }}
{{ $field }}: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
topologySpreadConstraints:
  {{- range .values.topologySpreadConstraints }}
  - {{ ternary . (merge (dict "labelSelector" (dict "matchLabels" $.selector)) .) (hasKey . "labelSelector") | toJson }}
  {{- end }}
{{- end }}

{{- define "heatstack.image" -}}
{{- with .Values.image -}}
image: {{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
imagePullPolicy: {{ .pullPolicy }}
{{- end }}
{{- end }}

{{- define "heatstack.probes" -}}
startupProbe:
  httpGet: {{ merge (dict "path" "/healthz") . | toJson }}
  periodSeconds: 2
  timeoutSeconds: 2
  failureThreshold: 60
livenessProbe:
  httpGet: {{ merge (dict "path" "/healthz") . | toJson }}
  periodSeconds: 20
  timeoutSeconds: 10
readinessProbe:
  httpGet: {{ merge (dict "path" "/readyz") . | toJson }}
  periodSeconds: 5
  timeoutSeconds: 5
{{- end }}

{{- define "heatstack.disruptionBudget" }}
{{- if .root.Values.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .name }}
  namespace: {{ quote .root.Release.Namespace }}
  labels: {{- .labels | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- toYaml .selector | nindent 6 }}
{{- end }}
{{- end }}
