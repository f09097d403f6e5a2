import type { Expression, Scope } from '../../hot/core/definition.ts'
import { didYouMean } from '../../hot/core/suggest.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { checkResultSize } from '../../hot/functions/call.ts'
import { followPath } from '../../hot/functions/select-path.ts'
import { sizeOf } from '../../hot/value/size.ts'
import { type Dict, mask, type Term, UNKNOWN } from '../../hot/value/value.ts'
import type { JobContext } from '../context/job-context.ts'
import { resourceContext } from '../context/resource-context.ts'
import type { Instance } from '../machine/instance.ts'
import { SecretIndex } from '../masking/secret-index.ts'
import { Failure } from '../model/failure.ts'
import type { Nested } from '../resource/expansion.ts'
import type { ObjectType } from '../resource/resource-type.ts'
import { resourceData } from '../state/resource-data.ts'
import type { ResourceNode, StackNode } from './graph.ts'

/** `remember` stores what it reads, `recall` only uses what is stored, and `fresh` asks the cloud for everything. */
export type Caching = 'remember' | 'recall' | 'fresh'

/**
 * Evaluates expressions against the resources of a graph. Evaluation is synchronous and reading the cloud is not, so an
 * attribute that has not been fetched reads as UNKNOWN; all such are fetched together, and the expression is run again.
 */
export class AttributeResolver {
  readonly #context: JobContext
  readonly #memory: Caching
  readonly #values = new Map<string, Term>()
  readonly #shown = new Map<Instance, Promise<Dict | undefined>>()
  #wanted = new Map<string, () => Promise<Term>>()

  constructor(context: JobContext, memory: Caching) {
    this.#context = context
    this.#memory = memory
  }

  async evaluate(expression: Expression, stackNode: StackNode): Promise<Term> {
    for (;;) {
      const wanted = (this.#wanted = new Map<string, () => Promise<Term>>())
      try {
        const term = expression.evaluate(this.#scope(stackNode))
        if (wanted.size === 0) return this.#context.sizeLimit.addResult(expression, term)
      } catch (error) {
        if (wanted.size === 0) throw error
      }
      await Promise.all([...wanted].map(async ([key, fetch]) => this.#values.set(key, await fetch())))
    }
  }

  #scope(stackNode: StackNode): Scope {
    const ask = (name: string, question: (node: ResourceNode) => Term): Term => {
      const node = stackNode.nodes.get(name)
      if (!node) return null
      return node.unknown === 'everything' || !node.instance ? UNKNOWN : question(node)
    }
    return {
      reference: (name): Term => ask(name, (node) => this.#reference(node)),
      attribute: (name, attribute, path): Term => ask(name, (node) => this.#attribute(node, attribute, path)),
      attributes: (name): Term => ask(name, (node) => this.#attributes(node)),
      availabilityZones: (): Term =>
        this.#demand(`zones ${stackNode.region}`, () => this.#context.lookups.availabilityZones(stackNode.region)),
    }
  }

  #reference(node: ResourceNode): Term {
    const { type, instance, child } = node
    if (!instance || node.placeholder) return UNKNOWN
    if (type.kind === 'composite' && type.reference && this.#isClosed(node)) return UNKNOWN
    if (type.kind === 'composite')
      return child && type.reference ? type.reference(this.#nested(node, child)) : instance.id
    return referenceOf(this.#context, instance)
  }

  /** What `get_attr` without an attribute's name gives values for. */
  attributeNames(node: ResourceNode): string[] {
    const { type, child } = node
    const dynamic = type.kind === 'composite' && child ? type.attributeNames?.(this.#nested(node, child)) : undefined
    return (dynamic ?? Object.keys(type.attributes)).filter((name) => name !== 'show')
  }

  #attributes(node: ResourceNode): Term {
    if (this.#isClosed(node)) return UNKNOWN
    return new Map(this.attributeNames(node).map((name) => [name, this.#attribute(node, name, [])]))
  }

  #attribute(node: ResourceNode, name: string, path: readonly Term[]): Term {
    const { type, instance, child } = node
    if (type.kind === 'composite') {
      if (this.#isClosed(node) || !child || child.undecided) return UNKNOWN
      const term = type.attribute(this.#nested(node, child), name, path)
      if (term === undefined) throw noSuchAttribute(node, name, [...child.stack.outputs.keys()])
      return term
    }
    if (type.open) return null
    const anyName = type.kind === 'object' && type.anyAttribute === true
    if (name !== 'show' && !anyName && !Object.hasOwn(type.attributes, name)) throw noSuchAttribute(node, name, [])
    if (!instance || node.unknown || (node.placeholder && name === 'show')) return UNKNOWN
    if (type.kind === 'object') return followPath(this.#fetched(instance, type, name, path), path)
    return followPath(type.attribute(resourceData(this.#context, instance, type.properties), name), path)
  }

  /** The members of a nested stack that was skipped are fetched as an attribute is. */
  #isClosed({ path, child, skipped }: ResourceNode): boolean {
    if (child || !skipped) return false
    this.#wanted.set(`members of ${path}`, () => skipped.open().then(() => null))
    return true
  }

  #nested(node: ResourceNode, child: StackNode): Nested {
    const scope = this.#scope(child)
    const temporary = new Set(child.expansion.temporary)
    let bytes = 0
    return {
      ...scope,
      // A group collects these from all its members before any function could check the size of the list.
      attribute: (member, name, path): Term => {
        const term = scope.attribute(member, name, path)
        checkResultSize((bytes += sizeOf(term)), this.#context.limits)
        return term
      },
      id: child.identity.id,
      identity: child.identity,
      expansion: child.expansion,
      get members(): string[] {
        return [...child.nodes.keys()].filter((name) => !temporary.has(name))
      },
      output(name): Term {
        const output = child.stack.outputs.get(name)
        if (!output) throw noSuchAttribute(node, name, [...child.stack.outputs.keys()])
        return output.evaluate(scope)
      },
    }
  }

  #fetched(instance: Instance, type: ObjectType, name: string, path: readonly Term[]): Term {
    const spec = type.attributes[name]
    const live = spec === undefined || (typeof spec !== 'string' && spec.live === true)
    const stored = live || this.#memory === 'fresh' ? undefined : instance.attributes.get(name)
    if (stored !== undefined) return new SecretIndex([instance.properties]).taint(stored)
    const [first = null] = path
    const hint = mask(first)
    const key = `${instance.key} ${name} ${live && typeof hint === 'string' ? hint : ''}`
    return this.#demand(key, async () => {
      const term = await this.#fetch(instance, type, name, path)
      if (!live && this.#memory === 'remember') {
        instance.attributes = new Map([
          ...instance.attributes,
          ...this.#context.sizeLimit.addData(new Map([[name, term]])),
        ])
        this.#context.state.touch(instance)
      }
      return term
    })
  }

  #demand(key: string, fetch: () => Promise<Term>): Term {
    this.#context.reads?.readVolatile()
    const value = this.#values.get(key)
    if (value !== undefined) return value
    this.#wanted.set(key, fetch)
    return UNKNOWN
  }

  async #fetch(instance: Instance, type: ObjectType, name: string, path: readonly Term[]): Promise<Term> {
    const resource = resourceContext(this.#context, instance)
    const reading = this.#shown.get(instance) ?? type.read(resource)
    this.#shown.set(instance, reading)
    const shown = await reading.catch((error: unknown) => {
      this.#shown.delete(instance)
      throw error
    })
    if (!shown) {
      throw new Failure(
        'Rejected',
        `${instance.path} (${instance.id}) could not be found, so its ${name} cannot be read`,
        {
          hint: `It was deleted outside the stack. Mark ${instance.path} unhealthy to have it made again.`,
        },
      )
    }
    const term =
      name === 'show'
        ? shown.size > 0
          ? shown
          : null
        : type.attribute
          ? await type.attribute(resource, name, shown, path)
          : shown.get(name)
    return new SecretIndex([instance.properties]).taint(term ?? null)
  }
}

/** What `get_resource` gives for an instance, as far as state alone can tell. */
export function referenceOf(context: JobContext, instance: Instance): Term {
  const type = context.catalogue.types.get(instance.type)
  const own =
    type?.kind === 'composite' ? undefined : type?.reference?.(resourceData(context, instance, type.properties))
  if (own !== undefined) return own
  return instance.kind === 'object' ? new SecretIndex([instance.properties]).taint(instance.id) : instance.id
}

function noSuchAttribute({ definition, type }: ResourceNode, name: string, more: readonly string[]): TemplateError {
  const hint = didYouMean(name, [...Object.keys(type.attributes), ...more])
  return TemplateError.at(
    undefined,
    `"${definition.name}" (${definition.declaredType}) has no attribute "${name}".${hint}`,
  )
}
