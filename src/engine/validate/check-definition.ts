import type { ResourceDefinition } from '../../hot/core/definition.ts'
import type { Problem } from '../../hot/core/template-error.ts'
import type { Term } from '../../hot/value/value.ts'
import { entries } from '../resource/coerce.ts'
import type { ResourceType } from '../resource/resource-type.ts'

/** An `external_id` or a deletion policy that the type cannot have. */
export function policyError(type: ResourceType<unknown>, definition: ResourceDefinition): string | undefined {
  if (definition.externalId !== undefined) {
    const internal = type.kind === 'composite' || (type.kind === 'local' && type.onlyInStack)
    return internal ? `${type.name} exists only within its stack, so it cannot have an external_id` : undefined
  }
  if (definition.deletionPolicy !== 'Snapshot' || (type.kind === 'object' && type.snapshots)) return undefined
  return `${type.name} cannot have the deletion policy Snapshot`
}

export function deprecations(type: ResourceType<unknown>, definition: ResourceDefinition, given: Term): Problem[] {
  return [...(entries(given)?.keys() ?? [])].flatMap((name) => {
    const spec = Object.hasOwn(type.properties, name) ? type.properties[name]?.spec : undefined
    if (!spec?.support) return []
    const advice = spec.renamedTo === undefined ? '' : `; write "${spec.renamedTo}"`
    return [{ place: definition.properties.locate([name]), message: `the property "${name}" is deprecated${advice}` }]
  })
}
