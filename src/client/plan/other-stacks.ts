import type { Spec } from '../../api/spec.ts'
import { Failure } from '../../engine/model/failure.ts'
import type { Taker } from '../../engine/model/moves.ts'
import type { KubeClient } from '../../kube/client.ts'
import type { ObjectName } from '../../kube/objects.ts'
import { readStateDocuments } from '../cluster/state-documents.ts'

/** What a dry run must know of the namespace's other stacks, for moves between stacks. */
export interface OtherStacks {
  readonly readStack: (name: string) => Promise<ReadonlyMap<string, string>>
  readonly takers: readonly Taker[]
}

/** `presentTakers` may give back what they took, also if the change removes their entries or they are abandoned. */
export function otherStacksOf(
  client: KubeClient,
  self: ObjectName,
  stacks: readonly (ObjectName & { readonly spec: Spec })[],
  presentTakers: readonly string[] = [],
): OtherStacks {
  const takers = stacks
    .filter(({ namespace, name }) => namespace === self.namespace && name !== self.name)
    .map(({ name, spec: { moved = [] } }) => ({ name, entries: moved.filter(({ stack }) => stack === self.name) }))
    .filter(({ entries }) => entries.length > 0)
  const former = presentTakers.filter((name) => !takers.some((taker) => taker.name === name))
  const readStack = async (name: string): Promise<ReadonlyMap<string, string>> => {
    const stored = await readStateDocuments(client, { namespace: self.namespace, name })
    if ('documents' in stored) return stored.documents
    throw new Failure('Template', `spec.moved needs the state of HeatStack ${name}. ${stored.unreadable}`)
  }
  return { readStack, takers: [...takers, ...former.map((name) => ({ name, entries: [] }))] }
}
