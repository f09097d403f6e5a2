import type { Schema } from '../../src/engine/resource/schema.ts'
import { type Collection, collectionOf } from '../../src/openstack/session/services.ts'
import { catalogue } from '../../src/resources/catalogue.ts'
import type { RestDeclaration } from '../../src/resources/rest/declaration.ts'
import type { CollectionRules, ServiceRules } from './rules.ts'
import type { Fields } from './store.ts'

export interface DeclaredCollection extends CollectionRules {
  /** With a colon for each parent's id. */
  readonly path: string
  readonly shape: Collection
  readonly bareRequests?: boolean
  /** The pattern of the nested collection whose objects are listed here. */
  readonly lists?: string
  /** The fields of an object that is being built, and of one that is being deleted. */
  readonly building?: Fields
  readonly deleting?: Fields
}

type Declaration = Partial<RestDeclaration<Schema>>

/** A declaration only tests for a delete that is under way, so the first of these that passes its test is used. */
const DELETING: readonly Fields[] = [
  { provisioning_status: 'PENDING_DELETE' },
  { action: 'DELETE', status: 'PENDING' },
  ...['deleting', 'Deleting', 'DELETING', 'PENDING_DELETE', 'DELETE_IN_PROGRESS', 'SHUTDOWN'].map((status) => ({
    status,
  })),
]

const ANY_PARENT = new Proxy({}, { get: () => ':' })

function lifeOf({ statuses, isDeleting }: Declaration): Partial<DeclaredCollection> {
  const { field = 'status', busy: [busy] = [] } = statuses ?? {}
  return {
    ...(busy && { building: { [field]: busy }, ready: { [field]: 'ACTIVE' } }),
    deleting: isDeleting && DELETING.find((fields) => isDeleting(fields)),
  }
}

/** `restResource` keeps a type's declaration in the type. */
function declaredBy(type: Declaration): (readonly [string, Partial<DeclaredCollection>])[] {
  const { collection = '', item, idField, bareRequests, listedAt } = type
  const path = typeof collection === 'string' ? collection : collection(ANY_PARENT)
  return [
    [path, { item, idField, bareRequests, ...lifeOf(type) }],
    ...(listedAt ? [[listedAt, { lists: path }] as const] : []),
  ]
}

/** The collections of one service that its types and look-ups declare, with the rules laid over them. */
export function declaredCollections(service: string, rules: ServiceRules = {}): DeclaredCollection[] {
  const facts = catalogue.endpoints.find(({ name }) => name === service)!
  const types = [...catalogue.types.values()] as Declaration[]
  const declared = new Map<string, Partial<DeclaredCollection>>([
    ...[...catalogue.lookups.values()].flatMap((kind) =>
      kind.service === service ? [[kind.collection, {}] as const] : [],
    ),
    ...types.filter((type) => type.service === service && type.collection).flatMap(declaredBy),
  ])
  return [...new Set([...declared.keys(), ...Object.keys(rules.collections ?? {})])].map((path) => ({
    path,
    shape: collectionOf(facts, path),
    ...declared.get(path),
    ...rules.collections?.[path],
  }))
}
