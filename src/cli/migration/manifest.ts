import type { SpecInput } from '../../api/spec.ts'
import type { Manifest } from '../../client/spec/manifest.ts'
import { type Format, serialize } from '../../client/text/serialize.ts'
import { note } from '../terminal/style.ts'
import type { MigrationOptions } from '../options/migration-options.ts'

export function sortedByPath<T>(entries: Iterable<readonly [string, T]>): Record<string, T> {
  return Object.fromEntries([...entries].toSorted(([a], [b]) => a.localeCompare(b, 'en', { numeric: true })))
}

/** Adds to a HeatStack's spec, ahead of the long texts. */
export function withSpecFields(manifest: Manifest, options: MigrationOptions, more: Partial<SpecInput>): Manifest {
  const { template, environments, files, ...short } = manifest.spec
  const cloud = { secretRef: { name: options.cloudSecret }, name: options.cloud, region: options.region }
  return {
    ...manifest,
    spec: { ...short, cloud, ...more, template, environments: more.environments ?? environments, files },
  }
}

/** In a form that `kubectl apply -f -` takes. */
export function printObjects(objects: readonly object[], format: Format): void {
  const list = objects.length === 1 ? objects : [{ apiVersion: 'v1', kind: 'List', items: objects }]
  process.stdout.write((format === 'json' ? list : objects).map((object) => serialize(object, format)).join('---\n'))
}

export function warn(warnings: readonly string[]): void {
  for (const warning of warnings) note(warning, 'warning')
}
