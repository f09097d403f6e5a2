import { takeOver } from '../../engine/steps/adopt.ts'
import { computeLocal } from '../../engine/steps/create.ts'
import type { Connection, Heritage } from '../../engine/model/desired-state.ts'
import { findDrift } from '../../engine/operations/drift.ts'
import { Failure, toFailure } from '../../engine/model/failure.ts'
import type { Node } from '../../engine/graph/graph.ts'
import { checkLookups } from '../../engine/stack/preflight.ts'
import { Run } from '../../engine/context/job-context.ts'
import { validateStack } from '../../engine/validate/validate.ts'
import type { DriftRow } from '../../engine/model/stack-status.ts'
import { type Effects, Walk } from '../../engine/graph/walk.ts'
import { type Choice, conceive, type Wanted } from '../../engine/graph/evaluate-resource.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import { DEFAULT_LIMITS } from '../../hot/core/limits.ts'
import type { Value } from '../../hot/value/value.ts'
import { catalogue } from '../../resources/catalogue.ts'
import type { Cloud } from '../../resources/cloud/cloud.ts'
import { scratchWorkshop } from './context.ts'

/** What a HeatStack is to take over, by resource path. */
export interface Adoption {
  readonly adopt: ReadonlyMap<string, string>
  readonly heritage?: ReadonlyMap<string, Heritage>
  /** May add a resource's entries as the walk reaches it, once its real type is known. Throws Failure. */
  meet?(node: Node<Cloud>): Promise<void>
}

export interface Rehearsed {
  /** By path, why the adoption would fail. What depends on such a resource is not reached. */
  readonly obstacles: ReadonlyMap<string, string>
  /** Empty if there are obstacles. */
  readonly drift: readonly DriftRow[]
}

/** Takes each step of an adoption that only reads, and refuses any other. */
class Understudy implements Effects<Cloud> {
  readonly obstacles = new Map<string, string>()
  readonly halt: AbortSignal
  private readonly run: Run<Cloud>
  private readonly adoption: Adoption

  constructor(run: Run<Cloud>, adoption: Adoption) {
    this.run = run
    this.adoption = adoption
    this.halt = run.signals.signal
  }

  async before(node: Node<Cloud>): Promise<void> {
    await this.adoption.meet?.(node)
  }

  async leaf(node: Node<Cloud>, wanted: Wanted, choice: Choice): Promise<void> {
    const instance = conceive(this.run, node, wanted)
    if (choice.kind === 'adopt') await takeOver(this.run, instance, choice.id, choice.external)
    else if (node.type.kind === 'object') throw new Failure('Template', 'applying the HeatStack would create it')
    if (node.type.kind === 'local') computeLocal(this.run, node.type, instance, wanted.properties)
    node.instance = Object.assign(instance, { ready: true, status: 'COMPLETE' })
    this.run.state.promote(instance)
  }

  async enter({ instance, child }: Node<Cloud>): Promise<void> {
    if (!instance || !child) return
    await Promise.all(child.stack.lookups.map((lookup) => this.run.verify(lookup, child.region)))
    this.run.state.promote(Object.assign(instance, { id: instance.key, data: child.expansion.data ?? instance.data }))
  }

  async leave(): Promise<void> {}
  async afterBatch(): Promise<void> {}

  failed({ path }: Node<Cloud>, error: unknown): void {
    this.obstacles.set(path, this.run.state.secrets.scrub(toFailure(error).message))
  }
}

/** A run that stops where the operator would wait for the cloud to come back. */
function scratchRun(name: string, stackId: string | undefined, connection: Connection<Cloud>): Run<Cloud> {
  const stop = new AbortController()
  const shop = scratchWorkshop(name, new Map(), () => {
    for (const trouble of run.troubles.values()) stop.abort(trouble)
  })
  const { head } = shop.state
  Object.assign(head, { cloud: connection.identity, stackId: stackId ?? head.stackId })
  const run: Run<Cloud> = new Run(shop, connection, { signal: stop.signal, abandon: stop.signal })
  return run
}

/** Goes through an adoption with the operator's own engine, changing nothing. Throws TemplateError and Failure. */
export async function rehearseAdoption(
  name: string,
  input: StackInput,
  adoption: Adoption,
  connection: Connection<Cloud>,
): Promise<Rehearsed> {
  const { adopt, heritage } = adoption
  const run = scratchRun(name, heritage?.get('')?.id, connection)
  const { secrets } = run.state
  secrets.noticeDesire({ cloud: undefined, heritage }, { revision: '', source: input })
  const onHidden = (value: Value): void => secrets.noticeHidden('', value)
  const options = { onHidden, catalogue, limits: DEFAULT_LIMITS, parametersFromManifest: true, signals: true }
  const compiled = validateStack(input, run.identity, options)
  const understudy = new Understudy(run, adoption)
  const walk = new Walk(run, { mode: 'forward', planning: false, marks: [], adopt, heritage }, understudy)
  const root = walk.root(compiled.stack)
  await checkLookups(run, compiled).catch((error: unknown) => {
    throw secrets.maskError(error)
  })
  await walk.visit(root)
  understudy.halt.throwIfAborted()
  const { obstacles } = understudy
  return { obstacles, drift: obstacles.size > 0 ? [] : (await findDrift(run)).rows }
}

export function describeDrift({ path, kind, properties }: DriftRow): string {
  const state = properties ? `differs from the template in ${properties.join(', ')}` : `is ${kind.toLowerCase()}`
  return `${path} ${state}, which will show as drift`
}
