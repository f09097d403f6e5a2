import type { TermDict } from '../../hot/value/value.ts'
import { isReady } from '../machine/instance-phase.ts'
import type { Instance } from '../machine/instance.ts'
import type { State } from '../state/state.ts'
import { appliedInput } from './stored-input.ts'

export interface ExportedResource extends Readonly<Pick<Instance, 'path' | 'kind' | 'type' | 'id' | 'physicalName'>> {
  /** The id that the engine gave it. For a nested stack it is `OS::stack_id`. */
  readonly key: string
  /** What its type has stored, such as a generated password. */
  readonly data: TermDict
}

/** What a stack owns. Nothing in it is masked. */
export interface ExportedState {
  /** One for each path: the newest that was completed, or else the newest that has an id. */
  readonly resources: readonly ExportedResource[]
  /** The other objects in the cloud, which an unfinished replacement has left. */
  readonly leftovers: readonly ExportedResource[]
  readonly snapshots: readonly { readonly name: string; readonly path: string; readonly id: string }[]
  /** The path of a resource whose create request has no answer yet, so that its id is not known. */
  readonly unknownId: string | undefined
  /** The applied root template reads the stack's id. */
  readonly usesStackId: boolean
}

function exported({ path, kind, type, id, key, physicalName, data }: Instance): ExportedResource {
  return { path, kind, type, id, key, physicalName, data }
}

export function exportState(state: State): ExportedState {
  const own = state.all().filter(({ ownership }) => ownership !== 'external')
  const chosen = [...Map.groupBy(own, ({ path }) => path).values()].flatMap(
    (instances) => instances.findLast(isReady) ?? instances.findLast(({ id }) => id !== '') ?? [],
  )
  const hasObject = ({ kind, id }: Instance): boolean => kind === 'object' && id !== ''
  const ids = new Map(chosen.filter(hasObject).map(({ path, id }) => [path, id]))
  return {
    resources: chosen.map(exported),
    leftovers: own.filter((each) => hasObject(each) && ids.get(each.path) !== each.id).map(exported),
    snapshots: state.record.snapshots.flatMap(({ name, parts }) =>
      parts.map(({ path, token: id }) => ({ name, path, id })),
    ),
    unknownId: own.find((instance) => instance.phase === 'requested')?.path,
    usesStackId: /OS::stack_id|AWS::StackId/.test(appliedInput(state)?.template.text ?? ''),
  }
}
