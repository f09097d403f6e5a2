import { operationOf } from '../machine/stack-record.ts'
import type { ObjectOwner } from '../model/object-owners.ts'
import type { State } from './state.ts'

/** Which of these objects a stack's state holds, or its running operation is about to adopt. */
export function ownedIn(state: State, stack: string, ids: ReadonlySet<string>): ObjectOwner[] {
  const { kind } = state.record.phase
  if (kind === 'deleted') return []
  const held = [...ids]
    .flatMap((id) => state.withId(id))
    .filter((each) => each.kind === 'object' && each.ownership !== 'external')
  const adopting = (operationOf(state.record)?.takeovers ?? []).filter(({ id }) => ids.has(id))
  return [...held, ...adopting].map(({ id, type, adoptedAt }: Pick<ObjectOwner, 'id' | 'type' | 'adoptedAt'>) => ({
    stack,
    id,
    type,
    adoptedAt,
    abandoned: kind === 'abandoned',
  }))
}
