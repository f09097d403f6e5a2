{{/* A release called heatstack-operator has the same names as deploy/. */}}
{{- define "heatstack.name" -}}
{{- ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains "heatstack" .Release.Name) | trunc 53 | trimSuffix "-" -}}
{{- end }}

{{- define "heatstack.prefix" -}}
{{- include "heatstack.name" . | trimSuffix "-operator" -}}
{{- end }}

{{- define "heatstack.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "heatstack.labels" -}}
{{ include "heatstack.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "heatstack.signalUrl" -}}
{{- with .Values.signals -}}
{{- if .url -}}
{{ .url }}
{{- else if and .ingress.enabled .ingress.host -}}
http{{ if .ingress.tlsSecret }}s{{ end }}://{{ .ingress.host }}
{{- end -}}
{{- end -}}
{{- end }}

{{- define "heatstack.apiName" -}}
{{- include "heatstack.prefix" . | trunc 51 | trimSuffix "-" }}-api
{{- end }}

{{/* The operator's Services must not select the API's Pods. */}}
{{- define "heatstack.apiSelector" -}}
app.kubernetes.io/name: heatstack-api
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "heatstack.apiLabels" -}}
{{- merge (include "heatstack.apiSelector" . | fromYaml) (include "heatstack.labels" . | fromYaml) | toYaml }}
{{- end }}

{{- define "heatstack.apiUrl" -}}
{{- with .Values.heatApi -}}
{{- if .url -}}
{{ .url }}
{{- else if and .ingress.enabled .ingress.host -}}
http{{ if .ingress.tlsSecret }}s{{ end }}://{{ .ingress.host }}
{{- end -}}
{{- end -}}
{{- end }}
