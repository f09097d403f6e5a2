import { Failure } from '../../engine/model/failure.ts'
import { PropertyChecker } from '../../engine/resource/property-checker.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import type { ObjectType, ResourceType } from '../../engine/resource/resource-type.ts'
import { typed } from '../../engine/resource/typed-properties.ts'
import { DEFAULT_LIMITS } from '../../hot/core/limits.ts'
import { fromPlain } from '../../hot/value/plain.ts'
import type { Place } from '../../hot/core/template-error.ts'
import type { TermDict } from '../../hot/value/value.ts'
import type { Cloud } from '../cloud/cloud.ts'
import type { HookContext } from '../common/hook-context.ts'

const NOWHERE: Place = { file: '', line: 0, column: 0, path: '' }

export function asObjectType(type: ResourceType<Cloud>): ObjectType<Cloud> {
  if (type.kind === 'object') return type
  throw new Failure('Internal', `${type.name} is not an object in the cloud`)
}

/** With the type's defaults filled in. What the schema would refuse is left for the cloud to name. */
export function nativeTerms(type: ObjectType<Cloud>, given: object): TermDict {
  return new PropertyChecker(type.name, () => NOWHERE, DEFAULT_LIMITS).record(type.properties, fromPlain(given), [])
}

/** The context in which a native type's hooks work for another type. */
export function nativeContext(type: ObjectType<Cloud>, context: HookContext, terms: TermDict): ResourceContext<Cloud> {
  return {
    ...context,
    get data(): TermDict {
      return context.data
    },
    terms,
    properties: typed(type.properties, terms),
  }
}
