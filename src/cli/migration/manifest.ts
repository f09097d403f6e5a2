import type { SpecInput } from '../../api/spec.ts'
import type { Manifest } from '../../client/spec/manifest.ts'
import type { MigrationOptions } from '../options/migration-options.ts'

/** Adds fields to a HeatStack's spec, before the template and the files, which are long. */
export function withSpecFields(manifest: Manifest, options: MigrationOptions, more: Partial<SpecInput>): Manifest {
  const { template, environments, files, ...short } = manifest.spec
  const cloud = { secretRef: { name: options.cloudSecret }, name: options.cloud, region: options.region }
  return {
    ...manifest,
    spec: { ...short, cloud, ...more, template, environments: more.environments ?? environments, files },
  }
}
