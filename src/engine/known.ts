import { Secret, type Term, type TermDict } from '../hot/value.ts'
import type { Instance } from './instance.ts'
import type { Catalogue, Known, Notes, Peer } from './resource-type.ts'
import type { Schema } from './schema.ts'
import type { State } from './state.ts'
import { typed } from './typed.ts'

/** All that it takes to show a type's hooks what the stack knows. */
export interface Acquaintance {
  readonly state: State
  readonly catalogue: Catalogue<unknown>
  readonly signalUrl: string | undefined
}

export function knownOf(
  stack: Acquaintance,
  instance: Instance,
  schema: Schema,
  terms: TermDict = instance.properties,
): Known {
  const { state } = stack
  return {
    get id(): string {
      return instance.id
    },
    get data(): TermDict {
      return instance.data
    },
    terms,
    properties: typed(schema, terms),
    metadata: instance.metadata,
    physicalName: instance.physicalName,
    path: instance.path,
    address: addressOf(stack, instance),
    peer: (id): Peer | undefined => peerWithId(stack, id),
    peersOfType: (type): Peer[] =>
      state.all().flatMap((peer) => (peer.type === type && peer.id !== '' ? [asPeer(stack, peer)] : [])),
  }
}

export function peerWithId(stack: Acquaintance, id: string): Peer | undefined {
  const instance = stack.state.byId(id)
  return instance && asPeer(stack, instance)
}

function asPeer(stack: Acquaintance, instance: Instance): Peer {
  const { id, type, path, properties: terms, data, scaled = new Map<string, Term>(), completedAt } = instance
  const busy = instance.status === 'IN_PROGRESS' || instance.rescale === true
  return { id, type, path, terms, data, scaled, busy, completedAt, address: addressOf(stack, instance) }
}

function addressOf({ signalUrl }: Acquaintance, { token }: Instance): Known['address'] {
  if (token === undefined || signalUrl === undefined) return undefined
  return { url: new Secret(`${signalUrl}/${token}`), token: new Secret(token) }
}

export function merged(data: TermDict | undefined, notes: Notes): TermDict {
  const result = new Map(data)
  for (const [name, note] of Object.entries(notes)) {
    if (note === undefined) result.delete(name)
    else result.set(name, note)
  }
  return result
}
