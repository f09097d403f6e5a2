import type { AdoptEntry } from '../../engine/model/desired-state.ts'
import type { ExportedResource, StoredStack } from '../../engine/index.ts'
import { dumps } from '../../hot/value/json.ts'
import { str } from '../../hot/value/python.ts'
import { isDict, isList, MASK, reveal } from '../../hot/value/value.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { groupStateIn } from '../../resources/heat/scaling/scaling-data.ts'
import { UserError } from '../user-error.ts'
import type { StackDetails } from '../inspect/stack-details.ts'

/** The names under which types keep what they have generated. */
const GENERATED = ['value', 'private_key', 'secret']

/** What another HeatStack needs in order to take a stack's place, by resource path. Nothing in it is masked. */
export interface AdoptData {
  readonly ids: ReadonlyMap<string, string>
  readonly values: ReadonlyMap<string, AdoptEntry>
  /** The objects and snapshots that stay in the cloud, but cannot be listed in `spec.adopt`. */
  readonly others: readonly string[]
}

function generatedBy({ type: name, data }: ExportedResource): AdoptEntry {
  const type = catalogue.types.get(name)
  if (type?.kind === 'composite' || (type?.kind === 'local' && !type.generated)) return {}
  const secrets = GENERATED.filter((key) => type?.kind === 'local' || key === 'private_key').flatMap((key) => {
    const value = reveal(data.get(key) ?? null)
    return typeof value === 'string' ? [[key, value] as const] : []
  })
  return secrets.length > 0 ? { secrets: Object.fromEntries(secrets) } : {}
}

/** A handle's signals and a deployment's outputs, which no guest will send again. */
function reportedTo({ data }: ExportedResource): AdoptEntry {
  const reported = ['signals', 'outputs'].flatMap((key) => {
    const value = reveal(data.get(key) ?? null)
    return isDict(value) && value.size > 0 ? [[key, dumps(value)] as const] : []
  })
  return reported.length > 0 ? { reported: Object.fromEntries(reported) } : {}
}

function valuesOf(resource: ExportedResource): AdoptEntry {
  const { kind, id, key, physicalName: name, data } = resource
  if (kind !== 'composite') {
    return {
      ...(kind === 'local' && id === key && { id }),
      ...(id === name && { name }),
      ...generatedBy(resource),
      ...reportedTo(resource),
    }
  }
  const [members, removed] = [groupStateIn(data)?.members, reveal(data.get('removed') ?? null)]
  return { id: key, name, ...(members && { members }), ...(isList(removed) && { removed: removed.map(str) }) }
}

/** Throws UserError while the id of an object is not known. */
export function adoptDataOf(state: StoredStack): AdoptData {
  const { resources, leftovers, snapshots, unknownId, usesStackId } = state.export()
  if (unknownId !== undefined) {
    throw new UserError(`${unknownId} may be being created, so not all ids are known; try again later`)
  }
  const ids = new Map(
    resources.filter(({ kind, id }) => kind === 'object' && id !== '').map(({ path, id }) => [path, id]),
  )
  const values = new Map(
    resources
      .map((resource) => [resource.path, valuesOf(resource)] as const)
      .filter(([, entry]) => Object.keys(entry).length > 0),
  )
  if (values.size > 0 || usesStackId) values.set('', { id: state.stackId })
  const others = [
    ...leftovers.map(({ path, type, id }) => `${path} (${type} ${id})`),
    ...snapshots.map(({ name, path, id }) => `snapshot ${name} of ${path} (${id})`),
  ]
  return { ids, values, others }
}

/** For a stack whose state cannot be read. Throws UserError unless status has all that `adoptDataOf` would give. */
export function adoptDataInStatus({ status, resources, whyNoState }: StackDetails): AdoptData {
  const isPlain = ({ type: name, physicalId = '' }: (typeof resources)[number]): boolean => {
    const type = catalogue.types.get(name)
    const generates = type?.kind === 'object' ? type.generates !== undefined : type?.kind === 'local' && type.generated
    return !physicalId.includes(MASK) && !generates && !(type?.kind === 'composite' && type.scales)
  }
  const isLost = status.conditions?.some(({ reason }) => reason === 'StateLost') === true
  // If the state is lost, status is all that there is, so it is listed even if it is incomplete.
  if (!isLost && (status.omitted?.resources || !resources.every(isPlain))) {
    throw new UserError(
      `nothing was abandoned, because its ids and generated values cannot all be listed. ${whyNoState}`,
    )
  }
  const isObject = (type: string): boolean => catalogue.types.get(type)?.kind === 'object'
  const ids = resources.flatMap(({ path, type, physicalId: id }) =>
    id !== undefined && !id.includes(MASK) && isObject(type) ? [[path, id] as const] : [],
  )
  return { ids: new Map(ids), values: new Map(), others: [] }
}
