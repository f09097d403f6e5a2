import { login } from '../context/connect.ts'
import { createJobContext, type JobContext } from '../context/job-context.ts'
import { type Decision, type DesiredResource, newInstanceFor } from '../graph/evaluate-resource.ts'
import type { ResourceNode } from '../graph/graph.ts'
import { walkOptionsOf } from '../graph/walk-options.ts'
import { type Visitor, Walk } from '../graph/walk.ts'
import { advancePhase } from '../machine/instance-phase.ts'
import { Reported } from '../model/failure-report.ts'
import { Failure, isTransient, toFailure } from '../model/failure.ts'
import type { DriftRow } from '../model/stack-status.ts'
import { findDrift } from '../operations/drift.ts'
import type { ResourceType } from '../resource/resource-type.ts'
import { checkLookups } from '../stack/preflight.ts'
import { adoptObject } from '../steps/adopt.ts'
import { computeLocal } from '../steps/create.ts'
import { dryRunChange } from './change.ts'
import { type DesiredInput, operationFor } from './desired-input.ts'
import { scratchContext, type ScratchOptions } from './scratch-context.ts'

/** A resource of the template, once the resource registry has been applied. */
export interface AdoptedResource {
  readonly path: string
  readonly declaredType: string
  /** The built-in type that implements it. */
  readonly type: string
  readonly kind: ResourceType<unknown>['kind']
  /** It has an `external_id`. */
  readonly external: boolean
}

export interface AdoptionOptions<C> extends Omit<ScratchOptions<C>, 'documents'> {
  readonly desired: DesiredInput<C>
  /**
   * Called before anything is decided for a resource. It may add the resource's entries to the maps in
   * `desired.policy.adopt` and `desired.adoptData`, or throw a Failure to refuse it.
   */
  readonly onResource?: (resource: AdoptedResource) => Promise<void>
}

export interface AdoptionCheck {
  /**
   * Why the adoption would fail, by path, or by the stack's name for a cause that is not one resource's. The resources that
   * depend on a failed one are not checked.
   */
  readonly problems: ReadonlyMap<string, string>
  /** How the objects differ from the template. Empty if there are problems. */
  readonly drift: readonly DriftRow[]
}

/** Takes the steps of an adoption that only read, and refuses any other. */
class AdoptionVisitor implements Visitor {
  readonly problems = new Map<string, string>()
  readonly draining: AbortSignal
  readonly #context: JobContext
  readonly #onResource: AdoptionOptions<unknown>['onResource']

  constructor(context: JobContext, onResource: AdoptionOptions<unknown>['onResource']) {
    this.#context = context
    this.#onResource = onResource
    this.draining = context.signals.signal
  }

  async before({ path, type: { name: type, kind }, definition }: ResourceNode): Promise<void> {
    const { declaredType, externalId } = definition
    await this.#onResource?.({ path, declaredType, type, kind, external: externalId !== undefined })
  }

  async leaf(node: ResourceNode, wanted: DesiredResource, decision: Decision): Promise<void> {
    const context = this.#context
    const instance = newInstanceFor(context, node, wanted)
    if (decision.kind === 'adopt') await adoptObject(context, instance, decision.id, decision.external)
    else if (node.type.kind === 'object') throw new Failure('Template', 'applying the HeatStack would create it')
    if (node.type.kind === 'local') computeLocal(context, node.type, instance, wanted.properties)
    advancePhase(instance, 'completed')
    node.instance = Object.assign(instance, { status: 'COMPLETE' })
    context.state.promote(instance)
  }

  async enter({ instance, child }: ResourceNode): Promise<void> {
    if (!instance || !child) return
    const { lookups, state } = this.#context
    await Promise.all(child.stack.lookups.map((lookup) => lookups.verify(lookup, child.region)))
    state.promote(Object.assign(instance, { id: instance.key, data: child.expansion.data ?? instance.data }))
  }

  failed({ path }: ResourceNode, error: unknown): void {
    this.problems.set(path, this.#context.state.secrets.scrub(toFailure(error).message))
  }
}

/** A context that stops at the first transient error, where the operator would wait for the cloud to come back. */
async function connectWithoutRetries<C>(options: AdoptionOptions<C>): Promise<JobContext> {
  const stop = new AbortController()
  const { signal } = stop
  let context: JobContext | undefined
  const stack = scratchContext({ ...options, documents: new Map() }, () => {
    for (const error of context?.activity.transientErrors.values() ?? []) stop.abort(error)
  })
  const connection = await login(stack, options.desired.cloud, signal)
  return (context = createJobContext(stack, connection, { signal, forceSignal: signal }))
}

/** The operator plans an adoption before it begins, and refuses some as a whole, such as one object at two paths. */
async function whyPlanFails<C>(options: AdoptionOptions<C>, signal: AbortSignal): Promise<string | undefined> {
  try {
    await dryRunChange({ ...options, documents: new Map(), isNew: true, signal })
    return undefined
  } catch (error) {
    if (isTransient(error) || !(error instanceof Failure || error instanceof Reported)) throw error
    return error.message
  }
}

/**
 * Whether a new stack could adopt all of its objects and create none. It goes through the adoption with the operator's
 * own walk and checks, and changes nothing. Throws TemplateError and Failure, with secrets masked.
 */
export async function dryRunAdoption<C>(options: AdoptionOptions<C>): Promise<AdoptionCheck> {
  const { name, desired, onResource } = options
  const context = await connectWithoutRetries(options)
  const visitor = new AdoptionVisitor(context, onResource)
  try {
    const { spec, compile } = operationFor(context, desired, desired.cloud !== undefined)
    const compiled = compile()
    await checkLookups(context, compiled)
    // The walk reads the caller's own maps, so that it sees what `onResource` adds.
    const entries = { adopt: desired.policy.adopt, adoptData: desired.adoptData }
    const walk = new Walk(context, { ...walkOptionsOf(context, spec), ...entries, planning: false }, visitor)
    await walk.visit(walk.root(compiled.stack))
  } catch (error) {
    throw context.state.secrets.maskError(error)
  }
  visitor.draining.throwIfAborted()
  const { problems } = visitor
  const refusal = problems.size === 0 ? await whyPlanFails(options, visitor.draining) : undefined
  if (refusal !== undefined) problems.set(name, refusal)
  return { problems, drift: problems.size > 0 ? [] : (await findDrift(context)).rows }
}
