{{- if .Values.heatApi.enabled }}
{{- $name := include "heatstack.apiName" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
rules:
  - apiGroups: [heatstack.dev]
    resources: [heatstacks]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: ['']
    resources: [secrets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get, list, create, patch, delete]
{{- range .Values.namespaces | default (list "") }}
{{- include "heatstack.binding" (dict "root" $ "account" $name "kind" "ClusterRole" "role" $name "namespace" .) }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-cluster-reader
rules:
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [servicecidrs]
    verbs: [list]
  - apiGroups: ['']
    resources: [nodes]
    verbs: [list]
{{- include "heatstack.binding" (dict "root" $ "account" $name "kind" "ClusterRole" "role" (print $name "-cluster-reader")) }}
{{- if .Values.heatApi.allProjects }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-all-projects
rules:
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [get, create]
{{- include "heatstack.binding" (dict "root" $ "account" $name "kind" "ClusterRole" "role" (print $name "-all-projects")) }}
{{- end }}
{{- end }}
