import { Secret, type Term, type TermDict } from '../../hot/value/value.ts'
import type { Instance } from '../machine/instance.ts'
import { isWithin, nameOf } from '../model/path.ts'
import type { Catalogue } from '../resource/catalogue.ts'
import type { PeerResource, ResourceData } from '../resource/context.ts'
import type { Schema } from '../resource/schema.ts'
import { typed } from '../resource/typed-properties.ts'
import type { State } from './state.ts'

/** Told what a resource reads of the rest of its stack, or of the cloud. */
export interface ReadObserver {
  readId(id: string): void
  /** The answer may differ next time although nothing that is known has changed. */
  readVolatile(): void
}

/** All that it takes to show a type's methods what the stack knows. */
export interface StoredStack {
  readonly name?: string
  readonly state: State
  readonly catalogue: Catalogue<unknown>
  readonly signalUrl: string | undefined
  readonly reads?: ReadObserver
}

export function resourceData(
  stack: StoredStack,
  instance: Instance,
  schema: Schema,
  terms: TermDict = instance.properties,
): ResourceData {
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
    originalName: instance.origin?.name,
    stack: { name: instance.origin?.stackName ?? state.record.stackName ?? stack.name ?? '', id: state.record.stackId },
    address: addressOf(stack, instance),
    peer: (id): PeerResource | undefined => peerWithId(stack, id),
    peersOfType: (type): PeerResource[] => peersOfType(stack, type),
  }
}

export function peerWithId(stack: StoredStack, id: string): PeerResource | undefined {
  stack.reads?.readId(id)
  const instance = stack.state.byId(id)
  return instance && asPeer(stack, instance)
}

function peersOfType(stack: StoredStack, type: string): PeerResource[] {
  stack.reads?.readVolatile()
  return stack.state.all().flatMap((peer) => (peer.type === type && peer.id !== '' ? [asPeer(stack, peer)] : []))
}

/** A nested stack has failed if anything in it has failed or is marked unhealthy. */
export function hasFailed(state: State, { failed, kind, status, path }: Instance): boolean {
  const marked = state.record.unhealthy.some((key) => isWithin(state.byKey(key)?.path ?? '', path))
  return failed === true || marked || (kind === 'composite' && status === 'FAILED')
}

export function asPeer(stack: StoredStack, instance: Instance): PeerResource {
  const {
    id,
    type,
    path,
    properties: terms,
    data,
    physicalName,
    metadata,
    scaled = new Map<string, Term>(),
    completedAt,
  } = instance
  const busy = instance.status === 'IN_PROGRESS' || instance.rescale === true
  const { state } = stack
  const members = (): ReturnType<PeerResource['members']> => {
    stack.reads?.readVolatile()
    return state
      .current()
      .flatMap((each) =>
        each.parent === instance.key ? [{ name: nameOf(each.path), failed: hasFailed(state, each) }] : [],
      )
  }
  const address = addressOf(stack, instance)
  return { id, type, path, terms, data, physicalName, metadata, scaled, busy, completedAt, address, members }
}

function addressOf({ signalUrl, name }: StoredStack, { token, origin }: Instance): ResourceData['address'] {
  if (token === undefined || signalUrl === undefined) return undefined
  // Guests and alarms keep calling the URL that names the stack where the resource was made.
  const base =
    origin && name && signalUrl.endsWith(`/${name}`) ? signalUrl.slice(0, -name.length) + origin.stack : signalUrl
  return { url: new Secret(`${base}/${token}`), token: new Secret(token) }
}
