import type { CompositeType, LocalType, ObjectType, ResourceType } from '../../engine/resource/resource-type.ts'
import type { Schema } from '../../engine/resource/schema.ts'
import type { Cloud } from '../cloud/cloud.ts'

/** These infer the hooks' property types from the schema; the engine only ever passes what that schema accepted. */
export function objectType<S extends Schema>(type: Omit<ObjectType<Cloud, S>, 'kind'>): ResourceType<Cloud> {
  return { kind: 'object', ...type }
}

export function localType<S extends Schema>(type: Omit<LocalType<S>, 'kind'>): ResourceType<Cloud> {
  return { kind: 'local', ...type }
}

export function compositeType<S extends Schema>(type: Omit<CompositeType<S>, 'kind'>): ResourceType<Cloud> {
  return { kind: 'composite', ...type }
}
