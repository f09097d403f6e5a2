{{- /*
The CRD is a template because Helm never upgrades what is in crds/. It outlives the release, and the stacks with it.
So do the policies: a stack that was written without them would run unchecked after the next install.
*/}}
{{- $kept := dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep")) }}
{{- range $file, $part := dict "crd" .Values.crd "admission" .Values.admissionPolicy "namespace-deletion" .Values.admissionPolicy }}
{{- if $part.enabled }}
{{- range $.Files.Get (printf "files/%s.yaml" $file) | splitList "\n---\n" }}
---
{{ merge (fromYaml .) $kept | toYaml }}
{{- end }}
{{- end }}
{{- end }}
{{- if .Values.userRoles.enabled }}
---
{{ .Files.Get "files/user-roles.yaml" }}
{{- end }}
