import type { Spec } from '../../api/spec.ts'

/** Where a person would edit the root template. */
export function describeTemplateSource({ template }: Spec): string {
  const { configMapKeyRef, secretKeyRef, url, file } = template
  if (file !== undefined) return `the template ${file}`
  if (configMapKeyRef) return `the template ${configMapKeyRef.key} (ConfigMap ${configMapKeyRef.name})`
  if (secretKeyRef) return `the template ${secretKeyRef.key} (Secret ${secretKeyRef.name})`
  return url === undefined ? 'the template that spec.template gives' : 'the template at spec.template.url'
}
