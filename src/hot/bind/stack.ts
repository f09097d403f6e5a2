import type {
  Embedding,
  Expression,
  Facade,
  Lookup,
  Member,
  ParameterDetails,
  ParameterGroup,
  ResourceDefinition,
  SourceFile,
  StackDefinition,
  StackIdentity,
} from '../core/definition.ts'
import { embeddedFile, embeddedParameters } from './inline-template.ts'
import { Evaluator } from '../evaluate/evaluator.ts'
import { Diagnostics } from '../core/diagnostics.ts'
import { asText, Misuse, type Bindings, type Truth } from '../functions/call.ts'
import { StaticChecker } from '../evaluate/static-check.ts'
import type { Limits } from '../core/limits.ts'
import { templateOfMembers } from './members.ts'
import { bindOutputs } from './outputs.ts'
import { bindParameters, pseudoParameters, type BoundParameters } from '../template/parameters.ts'
import { TemplateError, type Place } from '../core/template-error.ts'
import { propertiesToParameters } from './provider-parameters.ts'
import type { Mapping, Registry } from '../template/registry.ts'
import { ResourceBinder } from './resource-binder.ts'
import { outlineOf, standInFaults } from './provider-compatibility.ts'
import type { Template } from '../template/template.ts'
import { equal, hasSecret, MASK, reveal, Secret, stringAt, UNKNOWN, type Term, type TermDict } from '../value/value.ts'
import { withinTotal } from '../core/budget.ts'
import { checkSize } from '../yaml/index.ts'
import type { Tree } from './bind-context.ts'

/** How a stack comes to be. */
export interface Placement {
  readonly template: Template
  readonly parameters: BoundParameters
  readonly identity: StackIdentity
  readonly registry: Registry
  readonly facade?: Facade
  readonly parent?: { readonly stack: BoundStack; readonly resource: ResourceDefinition }
  /** The stack of a group's or chain's members. */
  readonly generated?: boolean
}

/** A template with its parameters bound. */
export class BoundStack implements StackDefinition {
  readonly resources: ReadonlyMap<string, ResourceDefinition>
  readonly switchedOff: ReadonlySet<string>
  readonly outputs: ReadonlyMap<string, Expression>
  readonly parameters: TermDict
  readonly lookups: readonly Lookup[]
  readonly undecided: boolean
  private readonly tree: Tree
  private readonly placement: Placement
  /** This stack, then its parent, and so on to the root. */
  private readonly lineage: readonly Placement[]
  private readonly providers = new Map<string, { readonly file: SourceFile; readonly mapping: Mapping }>()

  constructor(tree: Tree, placement: Placement, findings: Diagnostics) {
    const { template, parameters, registry, parent } = placement
    this.tree = tree
    this.placement = placement
    this.lineage = [placement, ...(parent?.stack.lineage ?? [])]
    this.parameters = parameters.values
    this.lookups = parameters.lookups
    checkResourceCount(template.resources.size, tree.limits, () => template.locate([template.version.words.resources]))

    const enabled = new Map<string, Truth>([...template.resources.keys()].map((name) => [name, UNKNOWN]))
    const evaluator = new Evaluator(template.version, this.bindings(enabled), template.conditions, template.locate)
    new StaticChecker(evaluator, findings).conditions(template.conditions)
    const implement = this.implement.bind(this)
    this.resources = new ResourceBinder({ evaluator, findings, registry, enabled, implement }).bind(template.resources)
    this.outputs = bindOutputs(template, parent !== undefined, evaluator, findings)
    this.switchedOff = new Set([...enabled.keys()].filter((name) => enabled.get(name) === false))
    this.undecided = [...enabled.values()].includes(UNKNOWN)
    findings.settle()
  }

  get description(): string | undefined {
    return this.placement.template.description
  }

  get parameterGroups(): readonly ParameterGroup[] {
    return this.placement.template.parameterGroups
  }

  // These maps are built on demand, so that the thousands of stacks in a large group do not each hold a copy.
  get parameterDetails(): ReadonlyMap<string, ParameterDetails> {
    const details = new Map<string, ParameterDetails>()
    for (const [name, schema] of this.placement.template.parameters) {
      if (!schema) continue
      const { type, label, description, hidden } = schema
      details.set(name, { type, label, description, hidden })
    }
    return details
  }

  get outputDescriptions(): ReadonlyMap<string, string> {
    const { outputs, version } = this.placement.template
    const descriptions = new Map<string, string>()
    for (const [name, output] of outputs) {
      const description = stringAt(output, version.words.description)
      if (description !== undefined) descriptions.set(name, description)
    }
    return descriptions
  }

  get immutableParameters(): string[] {
    return [...this.placement.template.parameters].filter(([, schema]) => schema?.immutable).map(([name]) => name)
  }

  nest(resource: ResourceDefinition, properties: TermDict, facade: Facade, identity: StackIdentity): StackDefinition {
    return withinTotal(this.tree.limits, () => this.provide(resource, properties, facade, identity))
  }

  private provide(
    resource: ResourceDefinition,
    properties: TermDict,
    facade: Facade,
    identity: StackIdentity,
  ): StackDefinition {
    const { library, environment } = this.tree
    const provider = this.providers.get(resource.name)
    if (!provider) throw TemplateError.at(resource.place, `${resource.declaredType} is not a template`)
    const template = library.template(provider.file)
    const findings = this.tree.findings ?? new Diagnostics()
    findings.addAll(template.problems)
    this.checkStandIn(resource, template, provider.mapping, findings)
    const sources = {
      values: propertiesToParameters(resource, properties, template, this.tree, findings),
      defaults: environment.defaults,
      nested: true,
      hidden: new Set<string>(),
      onHidden: this.tree.onHidden,
      onMissing: (name: string): void =>
        findings.add(resource.properties.locate(), `the property "${name}" is required by ${template.path}`),
    }
    const parameters = bindParameters(template.parameters, sources, this.tree, findings)
    const registry = this.placement.registry.within(resource.name, provider.mapping)
    const placement = { template, parameters, identity, registry, facade, parent: { stack: this, resource } }
    return this.descend(placement, resource, findings)
  }

  embed(resource: ResourceDefinition, embedding: Embedding, facade: Facade, identity: StackIdentity): StackDefinition {
    const { library } = this.tree
    const template = library.template(embeddedFile(library, resource, embedding, this.origins))
    const findings = this.tree.findings ?? new Diagnostics()
    findings.addAll(template.problems)
    const parameters = withinTotal(this.tree.limits, () =>
      embeddedParameters(this.tree, template, resource, embedding, findings),
    )
    const registry = this.placement.registry.within(resource.name, undefined)
    const placement = { template, parameters, identity, registry, facade, parent: { stack: this, resource } }
    return this.descend(placement, resource, findings)
  }

  assemble(resource: ResourceDefinition, members: readonly Member[], identity: StackIdentity): StackDefinition {
    checkResourceCount(members.length, this.tree.limits, () => resource.place)
    const placement = {
      template: templateOfMembers(resource, this.placement.template.path, members),
      parameters: { values: new Map(), lookups: [] },
      identity,
      registry: this.placement.registry.within(resource.name, undefined),
      parent: { stack: this, resource },
      generated: true,
    }
    return this.descend(placement, resource, this.tree.findings ?? new Diagnostics())
  }

  private checkStandIn(resource: ResourceDefinition, template: Template, used: Mapping, findings: Diagnostics): void {
    const { builtin, library, environment } = this.tree
    const original = this.placement.registry.resolve(resource.declaredType, resource.name, used)
    const outline =
      original.kind === 'builtin'
        ? builtin?.(original.name)
        : outlineOf(library.template(this.fileOf(original.mapping, () => resource.place)), environment.defaults)
    if (typeof outline !== 'object') return
    for (const fault of standInFaults(outlineOf(template, environment.defaults), outline)) {
      findings.add(
        used.place ?? resource.place,
        `${template.path} cannot stand in for ${resource.declaredType}: ${fault}`,
      )
    }
  }

  /** A template may include itself while a condition or its parameters bring that to an end. */
  private descend(child: Placement, resource: ResourceDefinition, findings: Diagnostics): StackDefinition {
    const { nestingDepth } = this.tree.limits
    const repeated = this.lineage.findIndex((ancestor) => isRepetition(ancestor, child))
    if (repeated >= 0) {
      const loop = [child, ...this.lineage.slice(0, repeated)]
      if (loop.some(({ parent }) => parent?.resource.undecided)) return this.postponed(child, findings)
      throw TemplateError.at(
        resource.place,
        `a template includes itself without end: ${this.trail(child, repeated + 1)}`,
      )
    }
    if (this.lineage.length > nestingDepth) {
      const trail = this.trail(child, this.lineage.length)
      throw TemplateError.at(resource.place, `stacks nest past the limit of ${nestingDepth} levels: ${trail}`)
    }
    return withinTotal(this.tree.limits, () => new BoundStack(this.tree, child, findings))
  }

  /** Stands in for a recursion whose depth is not known yet. */
  private postponed(child: Placement, findings: Diagnostics): StackDefinition {
    const { template } = child
    const blank = new Map([[template.version.words.value, null]])
    const outputs = new Map([...template.outputs.keys()].map((name) => [name, blank]))
    const stack = new BoundStack(
      this.tree,
      { ...child, template: { ...template, resources: new Map(), outputs } },
      findings,
    )
    const unknown = [...stack.outputs].map(
      ([name, output]) => [name, { ...output, evaluate: (): Term => UNKNOWN }] as const,
    )
    return Object.assign(stack, { undecided: true, outputs: new Map(unknown) })
  }

  private trail(child: Placement, ancestors: number): string {
    const written = [child, ...this.lineage.slice(0, ancestors)].filter(({ generated }) => !generated)
    return written
      .map(({ template }) => template.path)
      .toReversed()
      .join(' -> ')
  }

  private get origins(): string[] {
    return this.lineage.map(({ template }) => template.path)
  }

  private implement(type: string, resource: string, locate: () => Place): ResourceDefinition['implementation'] {
    const resolution = this.placement.registry.resolve(type, resource)
    if (resolution.kind === 'builtin') return { kind: 'builtin', name: resolution.name }
    const { mapping } = resolution
    const file = this.fileOf(mapping, locate)
    this.providers.set(resource, { file, mapping })
    return { kind: 'template', name: file.path }
  }

  private fileOf({ target, origin, place }: Mapping, locate: () => Place): SourceFile {
    const { library } = this.tree
    const file = library.find(target, origin === undefined ? this.origins : [origin])
    if (file) return file
    throw TemplateError.at(place ?? locate(), library.describeMissing(target, origin ?? this.placement.template.path))
  }

  private bindings(resources: ReadonlyMap<string, Truth>): Bindings {
    const { template, identity, facade } = this.placement
    const pseudo = pseudoParameters(template.version, identity, this.tree.environment.defaults)
    return {
      limits: this.tree.limits,
      parameters: new Map([...pseudo, ...this.parameters]),
      mappings: template.mappings,
      facade,
      resources,
      readFile: (name) => this.readFile(name),
    }
  }

  private readFile(name: Term): Term {
    const { library, limits } = this.tree
    const reference = asText(reveal(name), 'the path')
    const file = library.find(reference, this.origins)
    if (!file && hasSecret(name)) throw new Misuse(`the file ${MASK} is not among the stack's files`)
    if (!file) throw new Misuse(library.describeMissing(reference, this.placement.template.path))
    checkSize(file, limits)
    return file.secret || hasSecret(name) ? new Secret(file.text) : file.text
  }
}

function checkResourceCount(count: number, { resources }: Limits, locate: () => Place): void {
  if (count > resources) throw TemplateError.at(locate(), `${count} resources are past the limit of ${resources}`)
}

function isRepetition(a: Placement, b: Placement): boolean {
  return (
    a.template === b.template &&
    a.registry === b.registry &&
    equal(reveal(a.parameters.values), reveal(b.parameters.values))
  )
}
