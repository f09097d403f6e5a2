import type {
  Embedding,
  EnvironmentEntries,
  Expression,
  Facade,
  Lookup,
  Member,
  ParameterDetails,
  ParameterGroup,
  ResourceDefinition,
  SourceFile,
  Sources,
  StackDefinition,
  StackIdentity,
} from '../core/definition.ts'
import { embeddedFile, embeddedParameters } from './inline-template.ts'
import { Evaluator } from '../evaluate/evaluator.ts'
import { Diagnostics } from '../core/diagnostics.ts'
import { asText, FunctionError, type Bindings, type Truth } from '../functions/call.ts'
import { StaticChecker } from '../evaluate/static-check.ts'
import { type Limits, nameLimit } from '../core/limits.ts'
import { templateOfMembers } from './members.ts'
import { bindOutputs } from './outputs.ts'
import { bindParameters, pseudoParameters, type BoundParameters } from '../template/parameters.ts'
import { TemplateError, type Place } from '../core/template-error.ts'
import { propertiesToParameters } from './provider-parameters.ts'
import type { RegistryMapping, Registry } from '../template/registry.ts'
import { ResourceBinder } from './resource-binder.ts'
import { interfaceOf, substitutionProblems } from './provider-compatibility.ts'
import type { Template } from '../template/template.ts'
import { equal, hasSecret, MASK, reveal, Secret, stringAt, UNKNOWN, type Term, type TermDict } from '../value/value.ts'
import { withTotalBudget } from '../core/budget.ts'
import { checkSize } from '../yaml/index.ts'
import type { BindContext } from './bind-context.ts'

/** What one stack, root or nested, is bound from. */
export interface StackSetup {
  readonly template: Template
  readonly parameters: BoundParameters
  readonly identity: StackIdentity
  readonly registry: Registry
  readonly facade?: Facade
  readonly parent?: { readonly stack: BoundStack; readonly resource: ResourceDefinition }
  /** The stack of a group's or chain's members. */
  readonly generated?: boolean
  /** Its template was given as a text, which is compared with every file. */
  readonly fromText?: boolean
}

/** A template with its parameters bound. */
export class BoundStack implements StackDefinition {
  readonly resources: ReadonlyMap<string, ResourceDefinition>
  readonly switchedOff: ReadonlySet<string>
  readonly outputs: ReadonlyMap<string, Expression>
  readonly parameters: TermDict
  readonly lookups: readonly Lookup[]
  readonly undecided: boolean
  readonly #context: BindContext
  readonly #setup: StackSetup
  /** This stack, then its parent, and so on to the root. */
  readonly #ancestry: readonly StackSetup[]
  readonly #providers = new Map<string, { readonly file: SourceFile; readonly mapping: RegistryMapping }>()
  #filesRead: Set<string> | undefined

  constructor(context: BindContext, setup: StackSetup, diagnostics: Diagnostics) {
    const { template, parameters, registry, parent } = setup
    this.#context = context
    this.#setup = setup
    this.#ancestry = [setup, ...(parent ? parent.stack.#ancestry : [])]
    this.parameters = parameters.values
    this.lookups = parameters.lookups
    checkResourceCount(template.resources.size, context.limits, () =>
      template.locate([template.version.words.resources]),
    )

    const enabled = new Map<string, Truth>([...template.resources.keys()].map((name) => [name, UNKNOWN]))
    const evaluator = new Evaluator(template.version, this.#bindings(enabled), template.conditions, template.locate)
    new StaticChecker(evaluator, diagnostics).conditions(template.conditions)
    const implement = this.#implement.bind(this)
    this.resources = new ResourceBinder({ evaluator, diagnostics, registry, enabled, implement }).bind(
      template.resources,
    )
    this.outputs = bindOutputs(template, parent !== undefined, evaluator, diagnostics)
    this.switchedOff = new Set([...enabled.keys()].filter((name) => enabled.get(name) === false))
    this.undecided = [...enabled.values()].includes(UNKNOWN)
    diagnostics.throwIfAny()
  }

  get sources(): Sources {
    return this.#context.sources
  }

  get filesRead(): string[] {
    const own = this.#setup.fromText ? this.sources.files : this.file ? [this.file] : []
    return [...own.map(({ path }) => path), ...(this.#filesRead ?? [])]
  }

  get hidesValues(): boolean {
    return this.#setup.parameters.hidesValues === true
  }

  get environment(): EnvironmentEntries {
    return this.#context.environment
  }

  get file(): SourceFile | undefined {
    return this.#setup.template.file
  }

  get description(): string | undefined {
    return this.#setup.template.description
  }

  get parameterGroups(): readonly ParameterGroup[] {
    return this.#setup.template.parameterGroups
  }

  // These maps are built on demand, so that the thousands of stacks in a large group do not each hold a copy.
  get parameterDetails(): ReadonlyMap<string, ParameterDetails> {
    const details = new Map<string, ParameterDetails>()
    for (const [name, schema] of this.#setup.template.parameters) {
      if (!schema) continue
      const { type, label, description, hidden } = schema
      details.set(name, { type, label, description, hidden })
    }
    return details
  }

  get outputDescriptions(): ReadonlyMap<string, string> {
    const { outputs, version } = this.#setup.template
    const descriptions = new Map<string, string>()
    for (const [name, output] of outputs) {
      const description = stringAt(output, version.words.description)
      if (description !== undefined) descriptions.set(name, description)
    }
    return descriptions
  }

  get immutableParameters(): string[] {
    return [...this.#setup.template.parameters].filter(([, schema]) => schema?.immutable).map(([name]) => name)
  }

  nest(resource: ResourceDefinition, properties: TermDict, facade: Facade, identity: StackIdentity): StackDefinition {
    return withTotalBudget(this.#context.limits, () => this.#bindProvider(resource, properties, facade, identity))
  }

  #bindProvider(
    resource: ResourceDefinition,
    properties: TermDict,
    facade: Facade,
    identity: StackIdentity,
  ): StackDefinition {
    const { files, environment } = this.#context
    const provider = this.#providers.get(resource.name)
    if (!provider) throw TemplateError.at(resource.place, `${resource.declaredType} is not a template`)
    const template = files.template(provider.file)
    const diagnostics = this.#context.diagnostics ?? new Diagnostics()
    diagnostics.addAll(template.problems)
    this.#checkSubstitute(resource, template, provider.mapping, diagnostics)
    const sources = {
      values: propertiesToParameters(resource, properties, template, this.#context, diagnostics),
      defaults: environment.defaults,
      nested: true,
      hidden: new Set<string>(),
      onHidden: this.#context.onHidden,
      onMissing: (name: string): void =>
        diagnostics.add(resource.properties.locate(), `the property "${name}" is required by ${template.path}`),
    }
    const parameters = bindParameters(template.parameters, sources, this.#context, diagnostics)
    const registry = this.#setup.registry.within(resource.name, provider.mapping)
    const setup = { template, parameters, identity, registry, facade, parent: { stack: this, resource } }
    return this.#bindChild(setup, resource, diagnostics)
  }

  embed(resource: ResourceDefinition, embedding: Embedding, facade: Facade, identity: StackIdentity): StackDefinition {
    const { files } = this.#context
    const template = files.template(embeddedFile(files, resource, embedding, this.#origins))
    const diagnostics = this.#context.diagnostics ?? new Diagnostics()
    diagnostics.addAll(template.problems)
    const parameters = withTotalBudget(this.#context.limits, () =>
      embeddedParameters(this.#context, template, resource, embedding, diagnostics),
    )
    const registry = this.#setup.registry.within(resource.name, undefined)
    const fromText = 'text' in embedding.template
    const setup = { template, parameters, identity, registry, facade, fromText, parent: { stack: this, resource } }
    return this.#bindChild(setup, resource, diagnostics)
  }

  assemble(resource: ResourceDefinition, members: readonly Member[], identity: StackIdentity): StackDefinition {
    checkResourceCount(members.length, this.#context.limits, () => resource.place)
    const setup = {
      template: templateOfMembers(resource, this.#setup.template.path, members),
      parameters: { values: new Map(), lookups: [] },
      identity,
      registry: this.#setup.registry.within(resource.name, undefined),
      parent: { stack: this, resource },
      generated: true,
    }
    return this.#bindChild(setup, resource, this.#context.diagnostics ?? new Diagnostics())
  }

  #checkSubstitute(
    resource: ResourceDefinition,
    template: Template,
    used: RegistryMapping,
    diagnostics: Diagnostics,
  ): void {
    const { builtin, files, environment } = this.#context
    const original = this.#setup.registry.resolve(resource.declaredType, resource.name, used)
    const outline =
      original.kind === 'builtin'
        ? builtin?.(original.name)
        : interfaceOf(files.template(this.#fileOf(original.mapping, () => resource.place)), environment.defaults)
    if (typeof outline !== 'object') return
    for (const { message, fault } of substitutionProblems(
      interfaceOf(template, environment.defaults),
      outline,
      resource.declaredType,
    )) {
      diagnostics.add(
        used.place ?? resource.place,
        `${template.path} cannot stand in for ${resource.declaredType}: ${message}`,
        fault,
      )
    }
  }

  /** A template may include itself while a condition or its parameters bring that to an end. */
  #bindChild(child: StackSetup, resource: ResourceDefinition, diagnostics: Diagnostics): StackDefinition {
    const { nestingDepth } = this.#context.limits
    const repeated = this.#ancestry.findIndex((ancestor) => isRepetition(ancestor, child))
    if (repeated >= 0) {
      const loop = [child, ...this.#ancestry.slice(0, repeated)]
      if (loop.some(({ parent }) => parent?.resource.undecided)) return this.#undecidedStack(child, diagnostics)
      throw TemplateError.at(
        resource.place,
        `a template includes itself without end: ${this.#nesting(child, repeated + 1)}`,
      )
    }
    if (this.#ancestry.length > nestingDepth) {
      const nesting = this.#nesting(child, this.#ancestry.length)
      throw TemplateError.at(
        resource.place,
        `stacks nest past the limit of ${nestingDepth} levels: ${nesting} ${nameLimit('nestingDepth')}`,
      )
    }
    return withTotalBudget(this.#context.limits, () => new BoundStack(this.#context, child, diagnostics))
  }

  /** Stands in for a recursion whose depth is not known yet. */
  #undecidedStack(child: StackSetup, diagnostics: Diagnostics): StackDefinition {
    const { template } = child
    const blank = new Map([[template.version.words.value, null]])
    const outputs = new Map([...template.outputs.keys()].map((name) => [name, blank]))
    const stack = new BoundStack(
      this.#context,
      { ...child, template: { ...template, resources: new Map(), outputs } },
      diagnostics,
    )
    const unknown = [...stack.outputs].map(
      ([name, output]) => [name, { ...output, evaluate: (): Term => UNKNOWN }] as const,
    )
    return Object.assign(stack, { undecided: true, outputs: new Map(unknown) })
  }

  #nesting(child: StackSetup, ancestors: number): string {
    const written = [child, ...this.#ancestry.slice(0, ancestors)].filter(({ generated }) => !generated)
    return written
      .map(({ template }) => template.path)
      .toReversed()
      .join(' -> ')
  }

  get #origins(): string[] {
    return this.#ancestry.map(({ template }) => template.path)
  }

  #implement(type: string, resource: string, locate: () => Place): ResourceDefinition['implementation'] {
    const resolution = this.#setup.registry.resolve(type, resource)
    if (resolution.kind === 'builtin') return { kind: 'builtin', name: resolution.name }
    const { mapping } = resolution
    const file = this.#fileOf(mapping, locate)
    this.#providers.set(resource, { file, mapping })
    return { kind: 'template', name: file.path }
  }

  #fileOf({ target, origin, place }: RegistryMapping, locate: () => Place): SourceFile {
    const { files } = this.#context
    const file = files.find(target, origin === undefined ? this.#origins : [origin])
    if (file) return file
    throw TemplateError.at(place ?? locate(), files.describeMissing(target, origin ?? this.#setup.template.path))
  }

  #bindings(resources: ReadonlyMap<string, Truth>): Bindings {
    const { template, identity, facade } = this.#setup
    const pseudo = pseudoParameters(template.version, identity, this.#context.environment.defaults)
    return {
      limits: this.#context.limits,
      parameters: new Map([...pseudo, ...this.parameters]),
      mappings: template.mappings,
      facade,
      resources,
      readFile: (name) => this.#readFile(name),
    }
  }

  #readFile(name: Term): Term {
    const { files, limits } = this.#context
    const reference = asText(reveal(name), 'the path')
    const file = files.find(reference, this.#origins)
    if (!file && hasSecret(name)) throw new FunctionError(`the file ${MASK} is not among the stack's files`)
    if (!file) throw new FunctionError(files.describeMissing(reference, this.#setup.template.path))
    checkSize(file, limits)
    this.#filesRead = (this.#filesRead ?? new Set<string>()).add(file.path)
    return file.secret || hasSecret(name) ? new Secret(file.text) : file.text
  }
}

function checkResourceCount(count: number, { resources }: Limits, locate: () => Place): void {
  if (count > resources)
    throw TemplateError.at(locate(), `${count} resources are past the limit of ${resources} ${nameLimit('resources')}`)
}

function isRepetition(a: StackSetup, b: StackSetup): boolean {
  return (
    a.template === b.template &&
    a.registry === b.registry &&
    equal(reveal(a.parameters.values), reveal(b.parameters.values))
  )
}
