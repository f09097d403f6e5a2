{{/* A Service, and an Ingress if it is enabled. `key` names the values that hold their `settings`. */}}
{{- define "heatstack.endpoint" }}
{{- with .settings.service }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $.name }}
  namespace: {{ quote $.root.Release.Namespace }}
  labels: {{- $.labels | nindent 4 }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .type }}
  {{- with .loadBalancerSourceRanges }}
  loadBalancerSourceRanges: {{- toYaml . | nindent 4 }}
  {{- end }}
  selector: {{- $.selector | nindent 4 }}
  ports:
    - name: {{ $.port }}
      port: {{ .port }}
      targetPort: {{ $.port }}
      {{- with $.appProtocol }}
      appProtocol: {{ . }}
      {{- end }}
{{- end }}
{{- with .settings.ingress }}
{{- if .enabled }}
{{- $host := required (print $.key ".ingress.host is needed for an Ingress") .host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $.name }}
  namespace: {{ quote $.root.Release.Namespace }}
  labels: {{- $.labels | nindent 4 }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .tlsSecret }}
  tls:
    - hosts: [{{ quote $host }}]
      secretName: {{ quote . }}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ $.name }}
                port: {name: {{ $.port }}}
{{- end }}
{{- end }}
{{- end }}
