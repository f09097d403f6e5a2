import type { StackDefinition } from '../hot/definition.ts'
import { isKnown, type TermDict } from '../hot/value.ts'
import { refusalOf } from './admission.ts'
import { culpritOf } from './blame.ts'
import { Interrupted } from './brake.ts'
import { Reported, reportFailure } from './failure-report.ts'
import { toFailure } from './failure.ts'
import { Claims, claimsOf } from './claims.ts'
import { computeLocal } from './creation.ts'
import type { Mode, Reuse } from './decide.ts'
import { ancestors, isInherited, type Node } from './graph.ts'
import type { Instance } from './instance.ts'
import { isWithin } from './path.ts'
import { reasonToKeep } from './removal.ts'
import { isPassing, type Run } from './run.ts'
import type { PlannedChange } from './view.ts'
import { type Effects, Walk } from './walk.ts'
import { type Choice, conceive, type Course, type Wanted } from './wanted.ts'

export interface Forecast {
  /** What each resource would be, by path. */
  readonly wanted: ReadonlyMap<string, { readonly type: string; readonly properties: TermDict }>
  /** Every resource that there would be. */
  readonly paths: ReadonlySet<string>
  readonly changes: readonly PlannedChange[]
  /** Nested stacks whose members are not known until applied. */
  readonly open: readonly string[]
}

export function isDestructive({ action }: PlannedChange): boolean {
  return action === 'Delete' || action === 'Replace' || action === 'Rebuild'
}

/** What converging would do: the same walk and the same decisions, without their effects. */
export async function forecast<C>(
  run: Run<C>,
  stack: StackDefinition | undefined,
  course: Omit<Course, 'planning'>,
): Promise<Forecast> {
  const planner = new Planner(run, course.mode)
  const walk = new Walk(run, { ...course, planning: true }, planner)
  if (stack) await walk.visit(walk.root(stack))
  if (planner.errors.length > 0) throw planner.errors[0]
  return planner.conclude(walk)
}

class Planner<C> implements Effects<C> {
  readonly halt: AbortSignal
  readonly errors: unknown[] = []
  private readonly run: Run<C>
  private readonly claims: Claims<C>
  private readonly changes = new Map<string, PlannedChange>()
  private readonly open: string[] = []
  private readonly wanted = new Map<string, { type: string; properties: TermDict }>()
  private readonly inTheWay = new Set<Instance>()

  private readonly mode: Mode

  constructor(run: Run<C>, mode: Mode) {
    this.mode = mode
    this.run = run
    this.halt = run.signals.signal
    this.claims = new Claims(run)
  }

  async before(): Promise<void> {}
  async leave(): Promise<void> {}
  async afterBatch(): Promise<void> {}

  failed(node: Node<C>, error: unknown, wanted: Wanted | undefined): void {
    const explained = error instanceof Interrupted || isPassing(error)
    this.errors.push(
      explained ? error : new Reported(reportFailure(toFailure(error), culpritOf(this.run, node, error, wanted))),
    )
  }

  async enter(node: Node<C>): Promise<void> {
    if (node.child?.undecided && !node.frame.undecided) this.open.push(node.path)
  }

  async leaf(node: Node<C>, wanted: Wanted, choice: Choice): Promise<void> {
    this.wanted.set(node.path, { type: node.type.name, properties: wanted.properties })
    const old = this.run.state.at(node.path).findLast((instance) => instance.ready)
    const refusal = isKnown(wanted.properties) ? refusalOf(node, choice, this.mode) : undefined
    if (refusal) throw refusal
    if (choice.kind === 'adopt') {
      const known = this.run.state.at(node.path).findLast(({ id, ready }) => ready && id === choice.id)
      const ownership = choice.external ? 'external' : 'adopted'
      node.instance = known ?? { ...conceive(this.run, node, wanted), id: choice.id, ownership }
      if (choice.id === '') node.unknown = 'everything'
      if (!known) this.add(node, { action: 'Adopt' })
    } else if (choice.kind === 'refuse') throw refusalOf(node, choice, this.mode)
    else if ('properties' in choice && choice.kind !== 'finish') this.reuse(node, choice)
    else {
      const because = choice.kind === 'replace' ? choice.because : []
      const conditional = because.length > 0 && because.every((name) => !isKnown(wanted.properties.get(name) ?? null))
      this.imagine(node, conceive(this.run, node, wanted), wanted.properties)
      node.imagined = true
      if (node.type.kind === 'object') this.contest(node, wanted.properties, old)
      this.add(
        node,
        old
          ? { action: 'Replace', properties: because, conditional }
          : { action: isInherited(node) ? 'Adopt' : 'Create' },
      )
    }
  }

  private reuse(node: Node<C>, { kind, instance, properties, changed, because, irreversible }: Reuse): void {
    node.instance = instance
    if (kind === 'keep' && !instance.releasing) return
    const listed = kind === 'rebuild' ? because : changed
    const conditional = listed.length > 0 && listed.every((name) => !isKnown(properties.get(name) ?? null))
    const action = kind === 'rebuild' ? 'Rebuild' : 'Update'
    this.add(node, { action, properties: listed, conditional, irreversible: irreversible.length > 0 })
    this.imagine(node, { ...instance }, properties)
    if (node.type.kind === 'object') this.contest(node, properties, instance)
  }

  /** A local resource's attributes follow from its properties; an object's are the cloud's to say. */
  private imagine(node: Node<C>, instance: Instance, properties: TermDict): void {
    node.instance = instance
    if (node.type.kind === 'local' && !node.type.generated && !node.type.endpoint && isKnown(properties)) {
      computeLocal(this.run, node.type, instance, properties)
    } else node.unknown = 'attributes'
  }

  private contest(node: Node<C>, properties: TermDict, old: Instance | undefined): void {
    const guessed = [...properties].map(
      ([name, term]) => [name, isKnown(term) ? term : old?.properties.get(name)] as const,
    )
    const known = new Map(guessed.flatMap(([name, term]) => (term === undefined ? [] : [[name, term] as const])))
    if (node.type.kind !== 'object' || known.size < properties.size) return
    for (const { holder, releasable } of this.claims.collisions(claimsOf(this.run, node.type, known), undefined)) {
      if (!releasable && holder.key !== node.instance?.key) this.inTheWay.add(holder)
    }
  }

  private add(node: Node<C>, change: Omit<PlannedChange, 'path' | 'type'>): void {
    const rolling =
      change.action === 'Replace' && [node, ...ancestors(node)].some(({ frame }) => frame.expansion.batches?.length)
    this.changes.set(node.path, {
      path: node.path,
      type: node.definition.declaredType,
      ...change,
      conditional: change.conditional === true || node.frame.undecided,
      early: rolling,
    })
  }

  conclude(walk: Walk<C>): Forecast {
    const { state } = this.run
    const doomed = new Set(state.all().filter(({ path, key }) => walk.nodes.get(path)?.instance?.key !== key))
    const goingBack = this.mode === 'undo' || this.mode === 'rewind'
    const taken = [...walk.nodes.values()].filter(({ instance }) => instance && instance.ownership !== 'own')
    const adopted = new Set(taken.map(({ instance }) => instance?.id))
    const deletions = new Map<string, PlannedChange>()
    for (const instance of doomed) {
      const { path, declaredType: type } = instance
      if (!instance.ready || instance.kind === 'composite' || reasonToKeep(state, instance, doomed, goingBack)) continue
      if (adopted.has(instance.id) && instance.kind === 'object') continue
      const early = this.inTheWay.has(instance)
      const replacement = this.changes.get(path)
      if (replacement?.action === 'Replace')
        this.changes.set(path, { ...replacement, early: early || replacement.early })
      else
        deletions.set(path, {
          path,
          type,
          action: 'Delete',
          early,
          conditional: this.open.some((open) => isWithin(path, open)),
        })
    }
    const changes = [...this.changes.values(), ...deletions.values()].map(tidied)
    return {
      changes: changes.toSorted((a, b) => a.path.localeCompare(b.path, 'en', { numeric: true })),
      open: this.open,
      wanted: this.wanted,
      paths: new Set(walk.nodes.keys()),
    }
  }
}

/** What is deleted early is not there for a rollback to give back. */
function tidied({ path, type, action, properties, conditional, irreversible, early }: PlannedChange): PlannedChange {
  return {
    path,
    type,
    action,
    ...(properties?.length ? { properties } : {}),
    ...(conditional ? { conditional } : {}),
    ...(irreversible || early ? { irreversible: true } : {}),
    ...(early ? { early } : {}),
  }
}
