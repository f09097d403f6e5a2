{{/* The values env, volumes and volumeMounts, with what the proxy and the CA bundle add to them. */}}
{{- define "heatstack.connections" -}}
{{- $env := list }}
{{- $volumes := .Values.volumes }}
{{- $mounts := .Values.volumeMounts }}
{{- with .Values.proxy }}
{{- if and .secret (or .https .http) }}{{ fail "proxy: give either secret, or https and http." }}{{ end }}
{{- if contains "@" (print .https .http) }}
{{- fail "proxy: every reader of the Deployment would see the password in this URL. Put the URL in proxy.secret." }}
{{- end }}
{{- range $name, $value := dict "HTTPS_PROXY" .https "HTTP_PROXY" .http "NO_PROXY" (join "," .noProxy) "HEATSTACK_PROXY_TRUSTED_HOSTS" (join "," .trustedHosts) }}
{{- if $value }}{{ $env = append $env (dict "name" $name "value" $value) }}{{ end }}
{{- end }}
{{- end }}
{{- with .Values.caBundle }}
{{- if and .configMap .secret }}{{ fail "caBundle: give either configMap or secret." }}{{ end }}
{{- if or .configMap .secret }}
{{- $items := list (dict "key" .key "path" "ca.crt") }}
{{- $source := ternary (dict "secret" (dict "secretName" .secret "items" $items)) (dict "configMap" (dict "name" .configMap "items" $items)) (empty .configMap) }}
{{- $volumes = append $volumes (merge (dict "name" "ca-bundle") $source) }}
{{- $mounts = append $mounts (dict "name" "ca-bundle" "mountPath" "/etc/ca-bundle" "readOnly" true) }}
{{- $env = append $env (dict "name" "NODE_EXTRA_CA_CERTS" "value" "/etc/ca-bundle/ca.crt") }}
{{- end }}
{{- end }}
{{- range $own := .Values.env }}
{{- range $env }}
{{- if eq .name $own.name }}{{ fail (printf "env: %s is also set by proxy or caBundle." .name) }}{{ end }}
{{- end }}
{{- end }}
{{- dict "env" (concat $env .Values.env | default list) "volumes" $volumes "mounts" $mounts | toYaml }}
{{- end }}
