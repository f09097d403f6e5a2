import type { Term } from '../../hot/value/value.ts'
import type { JobContext } from '../context/job-context.ts'
import type { SubtreeDigest } from '../format/subtree-digests.ts'
import { isReady } from '../machine/instance-phase.ts'
import type { Instance } from '../machine/instance.ts'
import { parentPath } from '../model/path.ts'
import type { WalkOptions } from './evaluate-resource.ts'
import { isTemporary, type ResourceNode, type StackNode } from './graph.ts'
import { rebuildMembers } from './rebuild-graph.ts'
import { digestOf, SubtreeInputs } from './subtree-inputs.ts'
import { answerFor, SubtreeReads } from './subtree-reads.ts'
import type { Skipping, SubtreeVerdict } from './walk.ts'

/** A nested stack with fewer resources than this, at any depth, is walked in a few milliseconds. */
const LEAST_SKIPPED = 50

/** A nested stack as the walk found it. */
interface Subtree {
  readonly node: ResourceNode
  readonly own: Instance
  /** At any depth. */
  readonly members: readonly Instance[]
  readonly inputs: string
  readonly documents: string
}

/**
 * Remembers each large nested stack whose walk changed nothing, with a digest of all that the walk read: its inputs, its
 * members' stored documents, its files and the resources outside it. While that digest holds, another walk would do the same.
 */
export class UnchangedSubtrees implements Skipping {
  readonly #context: JobContext
  readonly #planning: boolean
  #enabled: boolean
  #inputs: SubtreeInputs | undefined
  #byParent: ReadonlyMap<string, readonly Instance[]> | undefined

  constructor(context: JobContext, { mode, planning, adopt, adoptData, unhealthy, drift, recovery }: WalkOptions) {
    this.#context = context
    this.#planning = planning
    const isPlain = adopt.size + (adoptData?.size ?? 0) + unhealthy.length === 0 && !drift && !recovery
    this.#enabled = mode === 'forward' && isPlain
  }

  stop(): void {
    this.#enabled = false
  }

  isWorthSkipping(members: readonly Instance[]): boolean {
    return members.length >= LEAST_SKIPPED
  }

  consider(node: ResourceNode, own: Instance, values: Term): SubtreeVerdict {
    const subtree = this.#subtreeAt(node, own, values)
    const { state } = this.#context
    const outer = node.stackNode.reads
    const known = state.subtrees.get(node.path)
    if (subtree && known && known.digest === this.#digest(subtree, known)) {
      for (const id of known.ids) outer?.readId(id)
      outer?.readFiles(known.files)
      const rebuild = (): Promise<StackNode> => rebuildMembers(this.#context, node)
      return { kind: 'skip', members: subtree.members, bytes: known.bytes, rebuild }
    }
    if (!subtree || this.#planning) return { kind: 'walk' }
    state.subtrees.delete(node.path)
    const reads = new SubtreeReads(this.#context, node.path, outer)
    return { kind: 'walk', reads, onDone: (): void => this.#remember(subtree, reads) }
  }

  #subtreeAt(node: ResourceNode, own: Instance, values: Term): Subtree | undefined {
    if (!this.#enabled || node.stackNode.undecided) return undefined
    const { state } = this.#context
    // What is made later is outside every nested stack that the walk has yet to enter.
    this.#byParent ??= Map.groupBy(state.all(), ({ path }) => parentPath(path))
    const members = [...(this.#byParent.get(node.path) ?? [])]
    for (const { path, kind } of members) {
      if (kind !== 'composite') continue
      if (state.at(path).length !== 1) return undefined
      for (const member of this.#byParent.get(path) ?? []) members.push(member)
    }
    if (!this.isWorthSkipping(members) || node.definition.hooks.length > 0 || isTemporary(node)) return undefined
    const documents = this.#documents(own, members)
    const inputs = (this.#inputs ??= new SubtreeInputs(this.#context, node.stackNode.stack.sources)).ofNode(
      node,
      values,
    )
    return documents === undefined || inputs === undefined ? undefined : { node, own, members, inputs, documents }
  }

  /** Undefined while any of them has changes that are yet to be written. */
  #documents(own: Instance, members: readonly Instance[]): string | undefined {
    const digests = [own, ...members].map(({ path }) => this.#context.state.documentDigest(path) ?? '')
    // Each has its path in it. The order of the members differs once the state has been loaded again.
    return digests.includes('') ? undefined : digestOf(digests.toSorted().join())
  }

  #digest({ inputs, documents }: Subtree, { ids, files }: Pick<SubtreeDigest, 'ids' | 'files'>): string {
    const { state } = this.#context
    const answers = ids.map((id) => answerFor(state, id))
    return digestOf([inputs, documents, answers, files.map((path) => this.#inputs?.ofFile(path))])
  }

  #remember(subtree: Subtree, reads: SubtreeReads): void {
    const { state } = this.#context
    const { node, own, members, documents } = subtree
    if (reads.volatile || this.#documents(own, members) !== documents) return
    if ([...reads.answers].some(([id, answer]) => answerFor(state, id) !== answer)) return
    if (![own, ...members].every((instance) => this.#isAtRest(instance))) return
    const chosen = new Set<Instance | undefined>()
    const files = new Set(reads.files)
    const within = [node]
    for (const { child, skipped } of within) {
      for (const member of skipped?.members ?? []) chosen.add(member)
      if (!child) continue
      // Each revision keeps the values of its hidden parameters, and only binding a template finds them.
      if (child.stack.hidesValues || child.undecided || child.expansion.temporary?.length) return
      for (const path of child.stack.filesRead) files.add(path)
      for (const member of child.nodes.values()) {
        chosen.add(member.instance)
        within.push(member)
      }
    }
    if (chosen.size !== members.length || !members.every((member) => chosen.has(member))) return
    const lists = { ids: [...reads.answers.keys()], files: [...files] }
    state.subtrees.set(node.path, { ...lists, digest: this.#digest(subtree, lists), bytes: reads.bytes })
  }

  /** For any other, a walk asks the cloud, waits for a person or follows a signal, although it may change nothing. */
  #isAtRest(instance: Instance): boolean {
    const { state, catalogue } = this.#context
    const { path, status, action, failed, ownership, hooks } = instance
    const type = catalogue.types.get(instance.type)
    const isSound = isReady(instance) && status === 'COMPLETE' && action !== 'DELETE' && !failed
    const isSettled = state.isEstablished(instance) && state.at(path).length === 1 && ownership !== 'external'
    return isSound && isSettled && hooks.length === 0 && !(type?.kind === 'composite' && type.scales)
  }
}
