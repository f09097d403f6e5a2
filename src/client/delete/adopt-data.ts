import type { AdoptEntry } from '../../engine/model/desired-state.ts'
import { type Instance, isInCloud } from '../../engine/machine/instance.ts'
import type { State } from '../../engine/state/state.ts'
import { str } from '../../hot/value/python.ts'
import { isList, MASK, reveal } from '../../hot/value/value.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { rosterIn } from '../../resources/heat/scaling/scaling-data.ts'
import { UserError } from '../user-error.ts'
import type { StackDetails } from '../inspect/stack-details.ts'

/** The names under which types keep what they have generated. */
const GENERATED = ['value', 'private_key', 'secret']

/** What another HeatStack needs in order to take a stack's place, by resource path. Nothing in it is masked. */
export interface AdoptData {
  readonly ids: ReadonlyMap<string, string>
  readonly values: ReadonlyMap<string, AdoptEntry>
  /** What stays in the cloud and has no place in `spec.adopt`. */
  readonly others: readonly string[]
}

function generatedBy({ type: name, data }: Instance): AdoptEntry {
  const type = catalogue.types.get(name)
  if (type?.kind === 'composite' || (type?.kind === 'local' && !type.generated)) return {}
  const secrets = GENERATED.filter((key) => type?.kind === 'local' || key === 'private_key').flatMap((key) => {
    const value = reveal(data.get(key) ?? null)
    return typeof value === 'string' ? [[key, value] as const] : []
  })
  return secrets.length > 0 ? { secrets: Object.fromEntries(secrets) } : {}
}

function valuesOf(instance: Instance): AdoptEntry {
  const { kind, id, key, physicalName: name, data } = instance
  if (kind !== 'composite') {
    return { ...(kind === 'local' && id === key && { id }), ...(id === name && { name }), ...generatedBy(instance) }
  }
  const [members, removed] = [rosterIn(data)?.members, reveal(data.get('removed') ?? null)]
  return { id: key, name, ...(members && { members }), ...(isList(removed) && { removed: removed.map(str) }) }
}

function readsStackId(state: State): boolean {
  const { applied } = state.record
  const input = applied === undefined ? undefined : state.revision(applied)
  return /OS::stack_id|AWS::StackId/.test(input?.template.text ?? '')
}

/** Throws CliError while the id of an object is not known. */
export function adoptDataOf(state: State): AdoptData {
  const own = state.all().filter(({ ownership }) => ownership !== 'external')
  const unknown = own.find((instance) => isInCloud(instance) && instance.id === '' && instance.unanswered)
  if (unknown) throw new UserError(`${unknown.path} may be being created, so not all ids are known; try again later`)
  const chosen = [...Map.groupBy(own, ({ path }) => path).values()].flatMap(
    (instances) => instances.findLast(({ ready }) => ready) ?? instances.findLast(({ id }) => id !== '') ?? [],
  )
  const hasObject = ({ kind, id }: Instance): boolean => kind === 'object' && id !== ''
  const ids = new Map(chosen.filter(hasObject).map(({ path, id }) => [path, id]))
  const values = new Map(
    chosen
      .map((instance) => [instance.path, valuesOf(instance)] as const)
      .filter(([, each]) => Object.keys(each).length > 0),
  )
  if (values.size > 0 || readsStackId(state)) values.set('', { id: state.record.stackId })
  const others = [
    ...own
      .filter((each) => hasObject(each) && ids.get(each.path) !== each.id)
      .map(({ path, type, id }) => `${path} (${type} ${id})`),
    ...state.record.snapshots.flatMap(({ name, parts }) =>
      parts.map(({ path, token }) => `snapshot ${name} of ${path} (${token})`),
    ),
  ]
  return { ids, values, others }
}

/** For a stack whose state cannot be read. Throws CliError unless status has all that `adoptDataOf` would give. */
export function adoptDataInStatus({ status, resources, whyNoState }: StackDetails): AdoptData {
  const isPlain = ({ type: name, physicalId = '' }: (typeof resources)[number]): boolean => {
    const type = catalogue.types.get(name)
    const generates = type?.kind === 'object' ? type.generates !== undefined : type?.kind === 'local' && type.generated
    return !physicalId.includes(MASK) && !generates && !(type?.kind === 'composite' && type.scales)
  }
  const isLost = status.conditions?.some(({ reason }) => reason === 'StateLost') === true
  // A stack that has lost its state has nothing more to lose.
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
