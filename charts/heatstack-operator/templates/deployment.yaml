{{- $values := .Values }}
{{- $connections := include "heatstack.connections" . | fromYaml }}
{{- $seen := dict }}
{{- range $shard := $values.shards | default (list dict) }}
{{- $name := list (include "heatstack.name" $) $shard.name | compact | join "-" }}
{{- if hasKey $seen $name }}{{ fail (printf "shards: two are named %q" $shard.name) }}{{ end }}
{{- $_ := set $seen $name true }}
{{- $selector := include "heatstack.selector" $ | fromYaml }}
{{- with $shard.name }}{{ $_ := set $selector "heatstack.dev/shard" . }}{{ end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- include "heatstack.labels" $ | nindent 4 }}
spec:
  replicas: {{ ternary $shard.replicas $values.replicas (hasKey $shard "replicas") }}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- merge dict $selector $values.podLabels | toYaml | nindent 8 }}
      {{- with $values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "heatstack.name" $ }}
      {{- include "heatstack.podSettings" (dict "values" $values "selector" $selector) | nindent 6 }}
      {{- $volumes := $connections.volumes }}
      {{- $mounts := $connections.mounts }}
      {{- with $values.signals.tlsSecret }}
      {{- $volumes = append $volumes (dict "name" "signal-tls" "secret" (dict "secretName" .)) }}
      {{- $mounts = append $mounts (dict "name" "signal-tls" "mountPath" "/etc/signal-tls" "readOnly" true) }}
      {{- end }}
      {{- with $volumes }}
      volumes: {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: operator
          {{- include "heatstack.image" $ | nindent 10 }}
          args:
            - --leader-elect
            - --metrics-address=:8080
            - --signal-address=:8000
            {{- with include "heatstack.signalUrl" $ }}
            {{- $loopback := regexMatch `^http://(localhost|127(\.\d+){3}|\[::1\])(:|/|$)` . }}
            {{- if and (hasPrefix "http://" .) (not $loopback) (not $values.signals.allowHttp) }}
            {{- fail (printf "signals: %s would send tokens in clear text. Set signals.ingress.tlsSecret or an https signals.url, or signals.allowHttp if you trust the network." .) }}
            {{- end }}
            - {{ print "--signal-url=" . | quote }}
            {{- end }}
            {{- if $values.signals.allowHttp }}
            - --signal-allow-http
            {{- end }}
            {{- if $values.signals.tlsSecret }}
            - --signal-tls-cert=/etc/signal-tls/tls.crt
            - --signal-tls-key=/etc/signal-tls/tls.key
            {{- end }}
            {{- with $values.clusterName }}
            - {{ print "--cluster-name=" . | quote }}
            {{- end }}
            {{- with $shard.selector }}
            - {{ print "--selector=" . | quote }}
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
            - {{ quote . }}
            {{- end }}
          {{- with $values.proxy.secret }}
          envFrom:
            - secretRef:
                name: {{ quote . }}
          {{- end }}
          {{- with $connections.env }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: signals, containerPort: 8000}
          {{- include "heatstack.probes" (dict "port" "metrics") | nindent 10 }}
          resources: {{- mergeOverwrite (deepCopy $values.resources) ($shard.resources | default dict) | toYaml | nindent 12 }}
          securityContext: {{- toYaml $values.securityContext | nindent 12 }}
          {{- with $mounts }}
          volumeMounts: {{- toYaml . | nindent 12 }}
          {{- end }}
{{- include "heatstack.disruptionBudget" (dict "root" $ "name" $name "labels" (include "heatstack.labels" $) "selector" $selector) }}
{{- end }}
