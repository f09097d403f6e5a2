{{- $values := .Values }}
{{- $connections := include "heatstack.connections" . | fromYaml }}
{{- $api := $values.heatApi }}
{{- if $api.enabled }}
{{- $name := include "heatstack.apiName" . }}
{{- $selector := include "heatstack.apiSelector" . | fromYaml }}
{{- $url := include "heatstack.apiUrl" . }}
{{- if and $api.allProjects $values.namespaces }}
{{- fail "heatApi.allProjects makes a namespace for each project, so it cannot be used with namespaces." }}
{{- end }}
{{- $plainIngress := and $api.ingress.enabled $api.ingress.host (not $api.ingress.tlsSecret) (not (hasPrefix "https://" $url)) }}
{{- $plainService := and (not $api.tlsSecret) (not (hasPrefix "https://" $url)) }}
{{- if and (or $plainIngress $plainService (hasPrefix "http://" $url)) (not $api.allowHttp) }}
{{- fail "heatApi: clients would send Keystone tokens in clear text. Set heatApi.tlsSecret, heatApi.ingress.tlsSecret or an https heatApi.url, or heatApi.allowHttp if you trust the network." }}
{{- end }}
{{- /* The API must accept exactly what the operator runs, so it follows these however the operator gets them. */}}
{{- $shared := "namespace|allow-network|signal-url|max-(template-bytes|alias-nodes|nesting-depth|resources|repeat-items|value-bytes|stack-bytes|state-bytes|regex-millis|expression-steps|total-steps|yaql-iterators|yaql-memory)" }}
{{- $env := list }}
{{- range $connections.env }}
{{- $isShared := regexMatch (printf "^HEATSTACK_(%s)$" ($shared | upper | replace "-" "_")) .name }}
{{- $env = append $env (ternary (merge (dict "name" (replace "HEATSTACK_" "HEATSTACK_API_" .name)) .) . $isShared) }}
{{- end }}
{{- $volumes := $connections.volumes }}
{{- $mounts := $connections.mounts }}
{{- $probe := dict "port" "api" }}
{{- with $api.tlsSecret }}
{{- $volumes = append $volumes (dict "name" "api-tls" "secret" (dict "secretName" .)) }}
{{- $mounts = append $mounts (dict "name" "api-tls" "mountPath" "/etc/api-tls" "readOnly" true) }}
{{- $_ := set $probe "scheme" "HTTPS" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "heatstack.apiLabels" . | nindent 4 }}
spec:
  replicas: {{ $api.replicas }}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- merge dict $selector $values.podLabels | toYaml | nindent 8 }}
      {{- with $values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      {{- include "heatstack.podSettings" (dict "values" $values "selector" $selector) | nindent 6 }}
      {{- with $volumes }}
      volumes: {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: api
          {{- include "heatstack.image" . | nindent 10 }}
          command:
            - node
            - --min-semi-space-size=8
            - --max-semi-space-size=8
            - --heap-growing-percent=50
            - --memory-saver-mode
            - /app/bin/heatstack-api.js
          args:
            - --address=:8004
            - --metrics-address=:8080
            {{- if $api.tlsSecret }}
            - --tls-cert=/etc/api-tls/tls.crt
            - --tls-key=/etc/api-tls/tls.key
            {{- end }}
            {{- if $api.allProjects }}
            - --all-projects
            {{- end }}
            - {{ required "heatApi.authUrl is needed: the URL of the Keystone whose tokens are trusted" $api.authUrl | print "--auth-url=" | quote }}
            {{- with $api.region }}
            - {{ print "--region=" . | quote }}
            {{- end }}
            {{- with $url }}
            - {{ print "--url=" . | quote }}
            {{- end }}
            {{- with include "heatstack.signalUrl" . }}
            - {{ print "--signal-url=" . | quote }}
            {{- end }}
            {{- range $values.namespaces }}
            - --namespace={{ . }}
            {{- end }}
            {{- range $values.allowNetworks }}
            - --allow-network={{ . }}
            {{- end }}
            {{- if ne $values.logLevel "info" }}
            - --log-level={{ $values.logLevel }}
            {{- end }}
            {{- range $values.extraArgs }}
            {{- if regexMatch (printf "^--(%s)=" $shared) . }}
            - {{ quote . }}
            {{- end }}
            {{- end }}
            {{- range $api.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- with $values.proxy.secret }}
          envFrom:
            - secretRef:
                name: {{ quote . }}
          {{- end }}
          {{- with $env }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: api, containerPort: 8004}
            - {name: metrics, containerPort: 8080}
          {{- include "heatstack.probes" $probe | nindent 10 }}
          resources: {{- toYaml $api.resources | nindent 12 }}
          securityContext: {{- toYaml $values.securityContext | nindent 12 }}
          {{- with $mounts }}
          volumeMounts: {{- toYaml . | nindent 12 }}
          {{- end }}
{{- include "heatstack.disruptionBudget" (dict "root" . "name" $name "labels" (include "heatstack.apiLabels" .) "selector" $selector) }}
{{- end }}
