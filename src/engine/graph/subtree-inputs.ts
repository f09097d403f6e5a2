import { hash } from 'node:crypto'
import type { SourceFile, Sources } from '../../hot/core/definition.ts'
import { isKnown, type Term } from '../../hot/value/value.ts'
import { packageVersion } from '../../runtime/package-version.ts'
import type { JobContext } from '../context/job-context.ts'
import { encode } from '../model/term-codec.ts'
import { ancestors, requirements, type ResourceNode } from './graph.ts'

export function digestOf(data: unknown): string {
  return hash('sha256', JSON.stringify(data))
}

/** Digests of what nested stacks are made from, within one walk. */
export class SubtreeInputs {
  readonly #files: ReadonlyMap<string, SourceFile>
  readonly #fileDigests = new Map<string, string>()
  /** Of what all of them are made from. Undefined if some of that is not known yet. */
  readonly #common: string | undefined

  constructor(
    { name, state, limits, signalUrl, ignoredChanges }: JobContext,
    { files, environments, defaults }: Sources,
  ) {
    this.#files = new Map(files.map((file) => [file.path, file]))
    const { stackName, stackId } = state.record
    // Another release may give a property another default. A new file may hide one that is further away.
    const settings = [packageVersion(), name, stackName, stackId, limits, signalUrl, ignoredChanges.rules]
    const sources = [
      [...this.#files.keys()],
      environments.map(({ path, text, secret }) => [path, text, secret === true]),
    ]
    this.#common = isKnown(defaults) ? digestOf([settings, sources, encode(defaults)]) : undefined
  }

  /** `values` are all that the node's expressions gave. Undefined if anything is not known yet. */
  ofNode(node: ResourceNode, values: Term): string | undefined {
    if (this.#common === undefined || !isKnown(values)) return undefined
    // These decide which entries of the registry apply, and where a file is looked for.
    const line = [node, ...ancestors(node)].map(({ definition: { name, declaredType, implementation }, stackNode }) => [
      name,
      declaredType,
      implementation,
      stackNode.stack.file?.path,
    ])
    return digestOf([this.#common, line, node.stackNode.region, requirements(node), encode(values)])
  }

  ofFile(path: string): string {
    const file = this.#files.get(path)
    const digest = this.#fileDigests.get(path) ?? digestOf([file?.text, file?.secret === true])
    this.#fileDigests.set(path, digest)
    return digest
  }
}
