import type { StackIdentity } from '../../hot/core/definition.ts'
import type { Limits } from '../../hot/core/limits.ts'
import type { Clock, Random } from '../../runtime/clock.ts'
import type { Notifier } from '../../runtime/notifier.ts'
import type { Instance } from '../machine/instance.ts'
import type { Policy } from '../model/desired-state.ts'
import { Failure } from '../model/failure.ts'
import type { IgnoredChanges } from '../model/ignored-changes.ts'
import type { OtherStacks } from '../model/moves.ts'
import type { FindOwners } from '../model/object-owners.ts'
import type { Catalogue } from '../resource/catalogue.ts'
import type { ObjectType } from '../resource/resource-type.ts'
import type { State } from '../state/state.ts'

/** What all work on one stack shares, for as long as the stack is loaded. */
export interface StackContext {
  readonly name: string
  /** The stack's identity in markers. */
  readonly digest: string
  readonly state: State
  readonly catalogue: Catalogue
  readonly limits: Limits
  readonly clock: Clock
  readonly random: Random
  readonly onChange: () => void
  readonly signalUrl: string | undefined
  /** Notified when a person has cleared a hook, or a signal has arrived. */
  readonly notifier: Notifier
  readonly ignoredChanges: IgnoredChanges
  /** Undefined in a dry run. */
  readonly policy?: () => Policy | undefined
  readonly findOwners?: FindOwners
  readonly otherStacks?: OtherStacks
}

export function identityOf({ name, state: { record } }: Pick<StackContext, 'name' | 'state'>): StackIdentity {
  return {
    name: record.stackName ?? name,
    id: record.stackId,
    projectId: record.cloud?.projectId ?? '',
    region: record.cloud?.region ?? '',
  }
}

export function objectTypeOf(
  { catalogue }: Pick<StackContext, 'catalogue'>,
  { type: name }: Pick<Instance, 'type'>,
): ObjectType {
  const type = catalogue.types.get(name)
  if (type?.kind !== 'object') throw new Failure('Internal', `this release has no resource type ${name}`)
  return type
}
