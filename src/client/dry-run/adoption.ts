import { createJobContext, type JobContext } from '../../engine/context/job-context.ts'
import { identityOf } from '../../engine/context/stack-context.ts'
import { type Decision, type DesiredResource, newInstanceFor } from '../../engine/graph/evaluate-resource.ts'
import type { ResourceNode } from '../../engine/graph/graph.ts'
import { type Visitor, Walk } from '../../engine/graph/walk.ts'
import type { AdoptEntry, Connection } from '../../engine/model/desired-state.ts'
import { Failure, toFailure } from '../../engine/model/failure.ts'
import type { DriftRow } from '../../engine/model/stack-status.ts'
import { findDrift } from '../../engine/operations/drift.ts'
import { checkLookups } from '../../engine/stack/preflight.ts'
import { adoptObject } from '../../engine/steps/adopt.ts'
import { computeLocal } from '../../engine/steps/create.ts'
import { validateStack } from '../../engine/validate/validate.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import { DEFAULT_LIMITS } from '../../hot/core/limits.ts'
import type { Value } from '../../hot/value/value.ts'
import { catalogue } from '../../resources/catalogue.ts'
import type { Cloud } from '../../resources/cloud/cloud.ts'
import { scratchWorkshop } from './context.ts'

/** What a HeatStack is to take over, by resource path. */
export interface Adoption {
  readonly adopt: ReadonlyMap<string, string>
  readonly adoptData?: ReadonlyMap<string, AdoptEntry>
  /** May add a resource's entries as the walk reaches it, once its real type is known. Throws Failure. */
  meet?(node: ResourceNode): Promise<void>
}

export interface AdoptionCheck {
  /** By path, why the adoption would fail. What depends on such a resource is not reached. */
  readonly obstacles: ReadonlyMap<string, string>
  /** Empty if there are obstacles. */
  readonly drift: readonly DriftRow[]
}

/** Takes each step of an adoption that only reads, and refuses any other. */
class Understudy implements Visitor {
  readonly obstacles = new Map<string, string>()
  readonly draining: AbortSignal
  private readonly run: JobContext
  private readonly adoption: Adoption

  constructor(run: JobContext, adoption: Adoption) {
    this.run = run
    this.adoption = adoption
    this.draining = run.signals.signal
  }

  async before(node: ResourceNode): Promise<void> {
    await this.adoption.meet?.(node)
  }

  async leaf(node: ResourceNode, wanted: DesiredResource, choice: Decision): Promise<void> {
    const instance = newInstanceFor(this.run, node, wanted)
    if (choice.kind === 'adopt') await adoptObject(this.run, instance, choice.id, choice.external)
    else if (node.type.kind === 'object') throw new Failure('Template', 'applying the HeatStack would create it')
    if (node.type.kind === 'local') computeLocal(this.run, node.type, instance, wanted.properties)
    node.instance = Object.assign(instance, { ready: true, status: 'COMPLETE' })
    this.run.state.promote(instance)
  }

  async enter({ instance, child }: ResourceNode): Promise<void> {
    if (!instance || !child) return
    await Promise.all(child.stack.lookups.map((lookup) => this.run.lookups.verify(lookup, child.region)))
    this.run.state.promote(Object.assign(instance, { id: instance.key, data: child.expansion.data ?? instance.data }))
  }

  async leave(): Promise<void> {}
  async afterBatch(): Promise<void> {}

  failed({ path }: ResourceNode, error: unknown): void {
    this.obstacles.set(path, this.run.state.secrets.scrub(toFailure(error).message))
  }
}

/** A run that stops where the operator would wait for the cloud to come back. */
function scratchRun(name: string, stackId: string | undefined, connection: Connection<Cloud>): JobContext {
  const stop = new AbortController()
  const shop = scratchWorkshop(name, new Map(), () => {
    for (const trouble of run.activity.transientErrors.values()) stop.abort(trouble)
  })
  const { record: head } = shop.state
  Object.assign(head, { cloud: connection.identity, stackId: stackId ?? head.stackId })
  const run: JobContext = createJobContext(shop, connection, { signal: stop.signal, forceSignal: stop.signal })
  return run
}

/** Goes through an adoption with the operator's own engine, changing nothing. Throws TemplateError and Failure. */
export async function checkAdoptionByDryRun(
  name: string,
  input: StackInput,
  adoption: Adoption,
  connection: Connection<Cloud>,
): Promise<AdoptionCheck> {
  const { adopt, adoptData } = adoption
  const run = scratchRun(name, adoptData?.get('')?.id, connection)
  const { secrets } = run.state
  secrets.noticeDesire({ cloud: undefined, adoptData }, { revision: '', source: input })
  const onHidden = (value: Value): void => secrets.noticeHidden('', value)
  const options = { onHidden, catalogue, limits: DEFAULT_LIMITS, parametersFromManifest: true, signals: true }
  const compiled = validateStack(input, identityOf(run), options)
  const understudy = new Understudy(run, adoption)
  const walk = new Walk(run, { mode: 'forward', planning: false, marks: [], adopt, heritage: adoptData }, understudy)
  const root = walk.root(compiled.stack)
  await checkLookups(run, compiled).catch((error: unknown) => {
    throw secrets.maskError(error)
  })
  await walk.visit(root)
  understudy.draining.throwIfAborted()
  const { obstacles } = understudy
  return { obstacles, drift: obstacles.size > 0 ? [] : (await findDrift(run)).rows }
}

export function describeDrift({ path, kind, properties }: DriftRow): string {
  const state = properties ? `differs from the template in ${properties.join(', ')}` : `is ${kind.toLowerCase()}`
  return `${path} ${state}, which will show as drift`
}
