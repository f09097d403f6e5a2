import type { Expression, SourceFile, StackInput } from '../../hot/core/definition.ts'
import { dumps } from '../../hot/value/json.ts'
import { type Dict, isKnown, type Term, type TermDict, type Value } from '../../hot/value/value.ts'
import { CloudChanged, leadsToObjects } from '../context/connect.ts'
import { createJobContext, type JobContext } from '../context/job-context.ts'
import { identityOf } from '../context/stack-context.ts'
import { outlineOf, type StackOutline } from '../dry-run/outline.ts'
import { scratchContext, type ScratchOptions } from '../dry-run/scratch-context.ts'
import { AttributeResolver } from '../graph/attribute-resolver.ts'
import type { ResourceNode, StackNode } from '../graph/graph.ts'
import { rebuildGraph, type RebuiltGraph } from '../graph/rebuild-graph.ts'
import { revisionOf } from '../machine/operation.ts'
import { operationOf } from '../machine/stack-record.ts'
import { maskDict, revealDict } from '../masking/mask-dict.ts'
import type { Connection } from '../model/desired-state.ts'
import { toFailure } from '../model/failure.ts'
import { nameOf } from '../model/path.ts'
import { bindStoredInput } from './parameters.ts'
import { maskedFile } from './stored-input.ts'

export interface StackGraphOptions<C> extends ScratchOptions<C> {
  /** With it, attributes and outputs are read from the cloud. Without it, only what state has is known. */
  readonly connection?: Connection<C>
  /** Used if state has no revision, as after a first create that failed. */
  readonly fallbackInput?: StackInput
  /** Used in the place of any stored revision. */
  readonly input?: StackInput
  /** Gives attributes, outputs and templates without masking them. */
  readonly clear?: boolean
  /** For a stack that has no state yet. */
  readonly identity?: { readonly stackId: string; readonly stackName: string }
  readonly signal: AbortSignal
}

/** Attributes or outputs, masked. Each name is in one of the two maps. */
export interface ResolvedValues {
  readonly values: Dict
  readonly errors: ReadonlyMap<string, string>
}

export const NOT_YET = 'it depends on a resource that does not exist yet'

export interface NestedStack {
  /** Its `OS::stack_id` and `OS::stack_name`. */
  readonly id: string
  readonly name: string
  /** As written. For a group it is made from the members, with their properties as applied. */
  readonly template: SourceFile
  readonly description: string | undefined
  /** With their defaults, and masked. */
  readonly parameters: Dict
  /** The declared types of its members, by name. */
  readonly resources: ReadonlyMap<string, string>
}

/** A stack's templates bound to its stored resources. Secrets are masked as in status, and nothing is changed. */
export class StackGraph {
  readonly #context: JobContext
  readonly #graph: RebuiltGraph

  readonly #clear: boolean

  private constructor(context: JobContext, graph: RebuiltGraph, clear: boolean) {
    this.#clear = clear
    this.#context = context
    this.#graph = graph
  }

  /**
   * At the revision of the running operation, or else at the last that completed. Undefined if there is no input. Throws
   * TemplateError if this release cannot load the input, and CloudChanged if the connection leads to another project.
   */
  static async open<C>(options: StackGraphOptions<C>): Promise<StackGraph | undefined> {
    const { connection, fallbackInput, signal } = options
    const stack = scratchContext(options)
    const { state } = stack
    const { applied, cloud } = state.record
    const revision = revisionOf(operationOf(state.record)) ?? applied
    const input = options.input ?? (revision === undefined ? fallbackInput : state.revision(revision))
    if (state.fresh && options.identity) state.dispatch({ kind: 'identity-set', ...options.identity })
    if (!input) return undefined
    const signals = { signal, forceSignal: signal }
    if (connection && cloud && !(await leadsToObjects(stack, connection, signals))) {
      throw new CloudChanged(cloud, connection.identity)
    }
    const context = createJobContext(stack, connection, signals)
    try {
      state.secrets.noticeDesire({ cloud: undefined }, { revision: revision ?? '', source: input })
      const onHidden = (value: Value): void => state.secrets.noticeHidden(revision ?? '', value)
      const definition = bindStoredInput(input, identityOf(stack), { ...options, onHidden })
      const graph = await rebuildGraph(context, definition, signal)
      signal.throwIfAborted()
      return new StackGraph(context, graph, options.clear === true)
    } catch (error) {
      throw state.secrets.maskError(error)
    }
  }

  /**
   * A resource's attributes: those that are named, or else all but `show`. Undefined for a path that has no resource.
   * Without a connection, an object in the cloud has only the attributes that other resources were built from.
   */
  async attributes(path: string, names?: readonly string[]): Promise<ResolvedValues | undefined> {
    const node = this.#nodeAt(path)
    if (!node) return undefined
    const { definition, stackNode } = node
    const resolver = this.#resolver()
    const expressionFor = (name: string): [string, Expression] => [
      name,
      { evaluate: (scope) => scope.attribute(definition.name, name, []), locate: () => definition.place },
    ]
    return this.#resolve(resolver, (names ?? resolver.attributeNames(node)).map(expressionFor), stackNode)
  }

  /** The same graph, whose attributes and outputs are read through this connection. Throws CloudChanged. */
  async connectedTo(connection: Connection, signal: AbortSignal): Promise<StackGraph> {
    const signals = { signal, forceSignal: signal }
    const { cloud } = this.#context.state.record
    if (cloud && !(await leadsToObjects(this.#context, connection, signals)))
      throw new CloudChanged(cloud, connection.identity)
    return new StackGraph(createJobContext(this.#context, connection, signals), this.#graph, this.#clear)
  }

  /** Of a nested stack, or with the empty path of the root stack. Undefined for any other path. */
  outline(path: string): StackOutline | undefined {
    const stackNode = this.#stackNodeAt(path)
    return stackNode && outlineOf(stackNode, this.#context.state.secrets, this.#clear)
  }

  /** All but `show`. Empty for a path that has no resource. */
  attributeNames(path: string): string[] {
    const node = this.#nodeAt(path)
    return node ? this.#resolver().attributeNames(node) : []
  }

  /** Undefined for a path that has no nested stack. */
  nestedStack(path: string): NestedStack | undefined {
    const { instance, child } = this.#nodeAt(path) ?? {}
    if (!instance || !child) return undefined
    const { secrets } = this.#context.state
    const { file } = child.stack
    const members = [...child.nodes].map(([name, node]) => ({ path: name, type: node.definition.declaredType }))
    return {
      ...secrets.mask({ id: instance.key, name: instance.physicalName, description: child.stack.description }),
      template: file ? maskedFile(file) : this.#templateOfMembers(child),
      parameters: maskDict(secrets.markOutputs(child.stack.parameters)),
      resources: new Map(secrets.mask(members).map(({ path: name, type }) => [name, type])),
    }
  }

  /** The outputs of a nested stack, or with the empty path of the root stack. Undefined for any other path. */
  async outputs(path: string, only?: string): Promise<ResolvedValues | undefined> {
    const stackNode = this.#stackNodeAt(path)
    if (!stackNode) return undefined
    const outputs = [...stackNode.stack.outputs].filter(([name]) => name === (only ?? name))
    return this.#resolve(this.#resolver(), outputs, stackNode)
  }

  #stackNodeAt(path: string): StackNode | undefined {
    return path === '' ? this.#graph.root : this.#nodeAt(path)?.child
  }

  #shown(terms: TermDict): Dict {
    return this.#clear ? revealDict(terms) : maskDict(this.#context.state.secrets.markOutputs(terms))
  }

  #templateOfMembers({ path, nodes }: StackNode): SourceFile {
    const { secrets } = this.#context.state
    const members = [...nodes.values()].map((node): [string, Value] => {
      const shown = secrets.mask({ path: node.path, type: node.definition.declaredType })
      const properties = this.#shown(node.instance?.properties ?? new Map())
      return [
        nameOf(shown.path),
        new Map<string, Value>([
          ['type', shown.type],
          ['properties', properties],
        ]),
      ]
    })
    const template = new Map<string, Value>([
      ['heat_template_version', '2015-04-30'],
      ['resources', new Map(members)],
    ])
    return { ...secrets.mask({ path }), text: dumps(template) }
  }

  #nodeAt(path: string): ResourceNode | undefined {
    const node = this.#graph.nodes.get(this.#context.state.secrets.realPath(path))
    return node?.instance && !node.placeholder ? node : undefined
  }

  #resolver(): AttributeResolver {
    return new AttributeResolver(this.#context, this.#context.connection ? 'fresh' : 'recall')
  }

  async #resolve(
    resolver: AttributeResolver,
    expressions: readonly (readonly [string, Expression])[],
    stackNode: StackNode,
  ): Promise<ResolvedValues> {
    const { state, connection, signals } = this.#context
    const results = await Promise.allSettled(
      expressions.map(([, expression]) => resolver.evaluate(expression, stackNode)),
    )
    signals.signal.throwIfAborted()
    const [values, errors] = [new Map<string, Term>(), new Map<string, string>()]
    for (const [index, result] of results.entries()) {
      const [name = ''] = expressions[index] ?? []
      if (result.status === 'rejected') {
        const { category, message } = toFailure(result.reason)
        const needsCloud = !connection && category === 'Credentials'
        errors.set(name, needsCloud ? 'it is not stored, and only the cloud has it' : state.secrets.scrub(message))
      } else if (isKnown(result.value)) values.set(name, result.value)
      else errors.set(name, NOT_YET)
    }
    return { values: this.#shown(values), errors }
  }
}
