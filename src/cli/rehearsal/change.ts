import { policyOf } from '../../controller/api/heat-stack.ts'
import type { Spec } from '../../controller/api/spec.ts'
import { adoptionKey, heritageKey } from '../../engine/adoption.ts'
import { courseOf } from '../../engine/converge.ts'
import type { CloudAccess, Connection, Desire } from '../../engine/desire.ts'
import { Failure } from '../../engine/failure.ts'
import { Inputs } from '../../engine/inputs.ts'
import { login } from '../../engine/login.ts'
import { type Forecast, forecast } from '../../engine/plan.ts'
import { checkLookups } from '../../engine/prepare.ts'
import { Run } from '../../engine/run.ts'
import type { State } from '../../engine/state.ts'
import type { StackInput } from '../../hot/definition.ts'
import type { TermDict } from '../../hot/value.ts'
import type { Cloud } from '../../resources/cloud.ts'
import { scratchWorkshop } from './workshop.ts'

export interface Script {
  readonly name: string
  readonly spec: Spec
  readonly input: StackInput
  readonly heritage: Desire<Cloud>['heritage']
  readonly documents: ReadonlyMap<string, string>
  /** Absent if the stack has no cloud, or it cannot be reached. */
  readonly access: CloudAccess<Cloud> | undefined
  readonly signal: AbortSignal
}

export interface Rehearsal extends Forecast {
  readonly state: State
  readonly parameters: TermDict
  readonly cloud: Cloud | undefined
  /** What the templates call the objects that they look up, by `kind:id`. */
  readonly names: ReadonlyMap<string, string>
}

/** The engine's own plan. */
export async function rehearseChange(script: Script): Promise<Rehearsal> {
  const { name, spec, input, heritage: given, documents, access, signal } = script
  const shop = scratchWorkshop(name, documents)
  const { state } = shop
  const offline = spec.cloud !== undefined && !access
  const connection = offline ? unreachable() : await login(shop, access, signal)
  const policy = policyOf(spec)
  const inputs = new Inputs(shop)
  inputs.take({
    generation: 0,
    input,
    heritage: given,
    obstacle: undefined,
    cloud: access,
    policy,
    requests: new Map(),
    deleting: false,
  })
  const fault = inputs.fault(spec.cloud !== undefined)
  if (fault !== undefined) throw fault
  const compiled = inputs.compile(inputs.current?.revision ?? '')
  const names = pinnedNames(state)
  const run = new Run(shop, connection && noting(connection, names), { signal, abandon: signal })
  if (!offline) await checkLookups(run, compiled)
  const { head } = state
  const adopt = [...policy.adopt].filter(([path, id]) => !head.adopted.includes(adoptionKey(path, id)))
  const heritage = [...(given ?? [])].filter(
    (entry) => entry[0] !== '' && !head.adopted.includes(heritageKey(state, entry)),
  )
  const planned = await forecast(
    run,
    compiled.stack,
    courseOf(shop, { kind: 'update', adopt, heritage, marks: head.marks }),
  )
  return {
    ...planned,
    state,
    names,
    parameters: compiled.stack.parameters,
    cloud: offline ? undefined : connection?.cloud,
  }
}

function pinnedNames(state: State): Map<string, string> {
  const pins = state.all().flatMap((instance) => instance.pins)
  return new Map(pins.map(([key, id]) => [`${key.split(':', 1)[0]}:${id}`, key.slice(key.indexOf(':') + 1)]))
}

function noting(connection: Connection<Cloud>, names: Map<string, string>): Connection<Cloud> {
  const lookup: Connection<Cloud>['lookup'] = async (kind, name, signal) => {
    const id = await connection.lookup(kind, name, signal)
    names.set(`${kind}:${id}`, name)
    return id
  }
  return { ...connection, lookup }
}

/** A plan takes a name that it cannot find for one that is not known yet. */
function unreachable(): Connection<Cloud> {
  const refuse = (): never => {
    throw new Failure('Credentials', 'it depends on a value that only the cloud has')
  }
  const connection: Connection<Cloud> = {
    identity: { authURL: '', projectId: '', region: '' },
    cloud: { authURL: '', projectId: '', userId: '', api: refuse },
    lookup: () => Promise.reject(new Failure('Template', 'a new name cannot be looked up')),
    availabilityZones: refuse,
    inRegion: () => connection,
  }
  return connection
}
