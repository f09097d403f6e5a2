import { policyOf } from '../../api/heat-stack.ts'
import type { Spec } from '../../api/spec.ts'
import { leadsToObjects, login } from '../../engine/context/connect.ts'
import { createJobContext } from '../../engine/context/job-context.ts'
import type { StackContext } from '../../engine/context/stack-context.ts'
import type { CloudAccess, Connection, DesiredState } from '../../engine/model/desired-state.ts'
import { Failure } from '../../engine/model/failure.ts'
import { stackDigest } from '../../engine/model/marker.ts'
import type { FindOwners } from '../../engine/model/object-owners.ts'
import { review } from '../../engine/plan/approval.ts'
import { checkForLostState } from '../../engine/plan/lost-state.ts'
import type { PlanResult } from '../../engine/plan/plan.ts'
import { takeBack } from '../../engine/stack/abandonment.ts'
import { forward } from '../../engine/machine/next-operation.ts'
import { checkLookups } from '../../engine/stack/preflight.ts'
import { Revisions } from '../../engine/stack/revisions.ts'
import type { State } from '../../engine/state/state.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import type { TermDict } from '../../hot/value/value.ts'
import type { Cloud } from '../../resources/cloud/cloud.ts'
import { scratchWorkshop } from './context.ts'

export interface Script {
  readonly name: string
  readonly namespace: string
  /** There is no HeatStack of this name yet. */
  readonly isNew: boolean
  readonly findOwners: FindOwners
  readonly spec: Spec
  readonly input: StackInput
  readonly adoptData: DesiredState<Cloud>['adoptData']
  readonly documents: ReadonlyMap<string, string>
  /** Absent if the stack has no cloud, or it cannot be reached. */
  readonly access: CloudAccess<Cloud> | undefined
  readonly signal: AbortSignal
}

export interface DryRun extends PlanResult {
  readonly needsApproval: boolean
  /** Why the operator would not begin, if the cloud has objects with the stack's identity. */
  readonly hold: string | undefined
  readonly state: State
  readonly parameters: TermDict
  readonly cloud: Cloud | undefined
  /** What the templates call the objects that they look up, by `kind:id`. */
  readonly names: ReadonlyMap<string, string>
}

/** A new HeatStack takes back the state of an abandoned stack in the same cloud, and starts anew in another. */
async function openWorkshop({
  name,
  namespace,
  isNew,
  documents,
  access,
  findOwners,
  signal,
}: Script): Promise<StackContext> {
  const open = (stored: ReadonlyMap<string, string>): StackContext => {
    const shop = scratchWorkshop(name, stored)
    return { ...shop, digest: shop.digest || stackDigest('', namespace, name), findOwners }
  }
  const shop = open(documents)
  if (!isNew || documents.size === 0) return shop
  const connection = await access?.connect(signal)
  if (connection && !(await leadsToObjects(shop, connection, { signal, forceSignal: signal }))) return open(new Map())
  takeBack(shop, false)
  return shop
}

/** The engine's own plan. */
export async function dryRunChange(script: Script): Promise<DryRun> {
  const shop = await openWorkshop(script)
  return rehearseIn(shop, script).catch((error: unknown) => {
    throw shop.state.secrets.maskError(error)
  })
}

async function rehearseIn(shop: StackContext, script: Script): Promise<DryRun> {
  const { spec, input, adoptData, access, signal } = script
  const { state } = shop
  const offline = spec.cloud !== undefined && !access
  const connection = offline ? unreachable() : await login(shop, access, signal)
  const policy = policyOf(spec)
  const desired = {
    generation: 0,
    input,
    adoptData,
    notReady: undefined,
    cloud: access,
    policy,
    requests: new Map(),
    deleting: false,
  }
  const inputs = new Revisions(shop)
  inputs.take(desired)
  state.secrets.noticeDesire(desired, inputs.current)
  const fault = inputs.fault(spec.cloud !== undefined)
  if (fault !== undefined || !inputs.current) throw fault
  const compiled = inputs.compile(inputs.current.revision)
  const names = pinnedNames(state)
  const run = createJobContext(shop, connection && noting(connection, names), { signal, forceSignal: signal })
  if (!offline) await checkLookups(run, compiled)
  const { opening } = forward(shop, desired, inputs.current)
  const twin = opening.kind === 'create' && access ? await checkForLostState(run, opening, compiled) : undefined
  const { planned, changes, needed } = await review(run, opening, compiled, policy)
  return {
    ...planned,
    changes,
    needsApproval: needed,
    hold: twin && state.secrets.scrub(twin.readiness.message),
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
    cloud: { authURL: '', projectId: '', userId: '', collection: refuse, api: refuse },
    lookup: () => Promise.reject(new Failure('Template', 'a new name cannot be looked up')),
    availabilityZones: refuse,
    inRegion: () => connection,
  }
  return connection
}
