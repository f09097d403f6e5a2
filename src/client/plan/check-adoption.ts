import { policyOf } from '../../api/heat-stack.ts'
import { type AdoptedResource, type AdoptionCheck, dryRunAdoption } from '../../engine/index.ts'
import type { AdoptEntry, Connection } from '../../engine/model/desired-state.ts'
import type { DriftRow } from '../../engine/model/stack-status.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import type { Cloud } from '../../resources/cloud/cloud.ts'
import { specSchema } from '../../api/spec.ts'
import { ENGINE_SETTINGS } from './engine-settings.ts'

/** What a new HeatStack is to adopt, by resource path. */
export interface Adoption {
  readonly adopt: ReadonlyMap<string, string>
  readonly adoptData?: ReadonlyMap<string, AdoptEntry>
  /** May add a resource's entries to both maps, once its real type is known. Throws Failure to refuse it. */
  onResource?(resource: AdoptedResource): Promise<void>
}

/** Whether a new HeatStack with the default policy would adopt these objects. Throws TemplateError and Failure. */
export function checkAdoption(
  name: string,
  input: StackInput,
  adoption: Adoption,
  connection: Connection<Cloud>,
  stackName?: string,
): Promise<AdoptionCheck> {
  const { adopt, adoptData } = adoption
  const policy = { ...policyOf(specSchema.parse({ template: { inline: '' } })), adopt, stackName }
  const cloud = { credentials: '', connect: async (): Promise<Connection<Cloud>> => connection }
  const onResource = adoption.onResource?.bind(adoption)
  return dryRunAdoption({ ...ENGINE_SETTINGS, name, desired: { input, policy, adoptData, cloud }, onResource })
}

export function describeDrift({ path, kind, properties }: DriftRow): string {
  const state = properties ? `differs from the template in ${properties.join(', ')}` : `is ${kind.toLowerCase()}`
  return `${path} ${state}, which will show as drift`
}
