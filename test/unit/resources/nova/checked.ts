import { checkProperties } from '../../../../src/engine/resource/check-properties.ts'
import type { ResourceType } from '../../../../src/engine/resource/resource-type.ts'
import { typed } from '../../../../src/engine/resource/typed-properties.ts'
import { DEFAULT_LIMITS } from '../../../../src/hot/core/limits.ts'
import { fromPlain } from '../../../../src/hot/value/plain.ts'
import { mapLeaves, UNKNOWN } from '../../../../src/hot/value/value.ts'
import type { Cloud } from '../../../../src/resources/cloud/cloud.ts'

/** Stands for a value that is not known until applied. */
export const LATER = '<later>'

/** Properties as the engine hands them to a hook. Throws what a user would be told. */
export function checked(type: ResourceType<Cloud>, given: object) {
  const term = mapLeaves(fromPlain(given), (leaf) => (leaf === LATER ? UNKNOWN : leaf))
  const { terms } = checkProperties(
    type,
    term,
    () => ({ file: 'test.yaml', line: 1, column: 1, path: '' }),
    DEFAULT_LIMITS,
  )
  return typed(type.properties, terms)
}

export function verdict(type: ResourceType<Cloud>, before: object, change: object) {
  const after = checked(type, { ...before, ...change })
  return type.classify?.({
    before: checked(type, before),
    after,
    changed: new Set(Object.keys(change)),
    data: new Map(),
    peer: () => undefined,
  })
}
