{{- $name := print (include "heatstack.prefix" .) "-signals" }}
{{- $labels := include "heatstack.labels" . }}
{{- $selector := include "heatstack.selector" . }}
{{- include "heatstack.endpoint" (dict "root" . "key" "signals" "settings" .Values.signals "name" $name "labels" $labels "selector" $selector "port" "signals") }}
