{{- if .Values.heatApi.enabled }}
{{- $name := include "heatstack.apiName" . }}
{{- $labels := include "heatstack.apiLabels" . }}
{{- $selector := include "heatstack.apiSelector" . }}
{{- $protocol := ternary "http" "https" (empty .Values.heatApi.tlsSecret) }}
{{- include "heatstack.endpoint" (dict "root" . "key" "heatApi" "settings" .Values.heatApi "name" $name "labels" $labels "selector" $selector "port" "api" "appProtocol" $protocol) }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-metrics
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- $labels | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  selector: {{- $selector | nindent 4 }}
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
{{- end }}
