apiVersion: v1
kind: Service
metadata:
  name: {{ include "heatstack.prefix" . }}-metrics
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "heatstack.labels" . | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  selector: {{- include "heatstack.selector" . | nindent 4 }}
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
{{- $labels := include "heatstack.labels" . | fromYaml }}
{{- with .Values.monitoring.serviceMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "heatstack.name" $ }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- merge dict .labels $labels | toYaml | nindent 4 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/instance: {{ quote $.Release.Name }}
      app.kubernetes.io/component: metrics
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [{{ $.Chart.Name }}, heatstack-api]}
  endpoints:
    - port: metrics
      interval: 30s
      honorLabels: true
{{- end }}
{{- end }}
{{- with .Values.monitoring.prometheusRule }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "heatstack.name" $ }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- merge dict .labels $labels | toYaml | nindent 4 }}
spec: {{- ($.Files.Get "files/prometheus-rule.yaml" | fromYaml).spec | toYaml | nindent 2 }}
{{- end }}
{{- end }}
{{- with .Values.monitoring.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "heatstack.prefix" $ }}-dashboard
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- toYaml .labels | nindent 4 }}
data:
  heatstack.json: {{ $.Files.Get "files/dashboard.json" | toJson }}
{{- end }}
{{- end }}
