import type { DeletionPolicy, Expression, ResourceDefinition, Scope } from '../core/definition.ts'
import { breakCycles } from './dependencies.ts'
import { BEFORE_CREATION, type Evaluator, type Path } from '../evaluate/evaluator.ts'
import { bindDictExpression, bindExpression } from '../evaluate/expression.ts'
import type { Diagnostics } from '../core/diagnostics.ts'
import type { Truth } from '../functions/call.ts'
import { StaticChecker } from '../evaluate/static-check.ts'
import { TemplateError, type Place, type Problem } from '../core/template-error.ts'
import { str } from '../value/python.ts'
import { quote } from '../value/quote.ts'
import type { Registry } from '../template/registry.ts'
import { readResource, type WrittenResource } from '../template/resource.ts'
import { didYouMean } from '../core/suggest.ts'
import { isKnown, reveal, UNKNOWN, type Term, type TermDict } from '../value/value.ts'
import { credit } from '../core/budget.ts'

type Implementation = ResourceDefinition['implementation']

/** Accepts any property and has every attribute, so a resource whose type is broken causes no further errors. */
const NONE: Implementation = { kind: 'builtin', name: 'OS::Heat::None' }
const EMPTY: TermDict = new Map()
const LONGEST_CYCLE_SHOWN = 50
const NULL_ATTRIBUTES: Scope = { ...BEFORE_CREATION, reference: () => UNKNOWN }
const UNKNOWN_ATTRIBUTES: Scope = { ...NULL_ATTRIBUTES, attribute: () => UNKNOWN, attributes: () => UNKNOWN }

export interface ResourceContext {
  readonly evaluator: Evaluator
  readonly findings: Diagnostics
  readonly registry: Registry
  /** The evaluator's view of which resources exist, which is filled in here. */
  readonly enabled: Map<string, Truth>
  /** Throws TemplateError. */
  readonly implement: (type: string, resource: string, locate: () => Place) => Implementation
}

/** Turns a template's `resources` into definitions. */
export class ResourceBinder {
  private readonly context: ResourceContext
  private readonly inspector: StaticChecker
  private readonly needs = new Map<string, Map<string, boolean>>()

  constructor(context: ResourceContext) {
    this.context = context
    this.inspector = new StaticChecker(context.evaluator, context.findings)
  }

  bind(resources: TermDict): Map<string, ResourceDefinition> {
    const { evaluator, findings, enabled } = this.context
    const { version } = evaluator
    credit(evaluator, resources.size + 1)
    const read = [...resources].map(([name, written]) => {
      const resource = readResource(written, version, (path) => this.locate(name, path), findings)
      enabled.set(name, this.inspector.decide(resource.condition ?? null, this.path(name, version.words.condition)))
      return [name, resource] as const
    })
    const defined = read.flatMap(([name, resource]) => this.define(name, resource) ?? [])
    breakCycles(this.needs, (cycle) => {
      const shown =
        cycle.length > LONGEST_CYCLE_SHOWN
          ? cycle.toSpliced(LONGEST_CYCLE_SHOWN - 2, Infinity, '...', ...cycle.slice(-2))
          : cycle
      findings.add(this.locate(cycle[0] ?? '', []), `resources depend on each other: ${shown.join(' -> ')}`)
    })
    for (const { name, dependsOn } of defined)
      for (const needed of this.needs.get(name)?.keys() ?? []) dependsOn.push(needed)
    return new Map(defined.map((resource) => [resource.name, resource]))
  }

  /** Heat reads a resource that its condition leaves out as well, and refuses some of its faults. */
  private define(name: string, written: WrittenResource): (ResourceDefinition & { dependsOn: string[] }) | undefined {
    const { evaluator, registry, enabled } = this.context
    const { words } = evaluator.version
    const exists = enabled.get(name) !== false
    const implementation = exists ? this.implementation(name, written) : NONE
    const deletionPolicy = this.deletionPolicy(name, written)
    const externalId = this.externalId(name, written, exists)
    const validate = implementation.name !== NONE.name && externalId === undefined
    this.inspect(name, written, exists && typeof externalId !== 'string', validate)
    if (!exists) return undefined
    this.checkName(name)
    this.addExplicitNeeds(name, written, typeof externalId === 'string')
    if (validate && enabled.get(name) === true) this.rehearse(name, written)

    const bind = (term: Term | undefined, key: string): Expression =>
      bindDictExpression(evaluator, term ?? EMPTY, this.path(name, key))
    const rules = registry.rulesFor(name)
    return {
      name,
      place: this.locate(name, []),
      declaredType: written.type ?? NONE.name,
      description: written.description,
      implementation,
      properties: bind(written.properties, words.properties),
      metadata: bind(written.metadata, words.metadata),
      updatePolicy: bind(written.updatePolicy, words.updatePolicy),
      deletionPolicy: written.externalId === undefined ? deletionPolicy : 'Retain',
      externalId,
      dependsOn: [],
      undecided: enabled.get(name) === UNKNOWN,
      hooks: [...new Set(rules.flatMap(({ hooks }) => hooks))],
      restrictedActions: [...new Set(rules.flatMap(({ restrictedActions }) => restrictedActions))],
    }
  }

  private implementation(name: string, { type }: WrittenResource): Implementation {
    const { evaluator, findings, implement } = this.context
    if (type === undefined) return NONE
    return (
      findings.attempt(() => implement(type, name, () => this.locate(name, [evaluator.version.words.type]))) ?? NONE
    )
  }

  private checkName(name: string): void {
    const { evaluator, findings } = this.context
    if (name.includes('/')) findings.add(this.locate(name, []), 'the name of a resource cannot contain "/"')
    if (evaluator.stack.parameters.has(name))
      findings.add(this.locate(name, []), `"${name}" is also the name of a parameter`)
  }

  /** Only what properties and metadata read makes a dependency. */
  private inspect(name: string, written: WrittenResource, depends: boolean, validate: boolean): void {
    const { words } = this.context.evaluator.version
    const undecided = this.context.enabled.get(name) === UNKNOWN
    const onRead = depends
      ? (resource: string, certain: boolean): void => this.need(name, resource, certain)
      : undefined
    for (const key of ['properties', 'metadata', 'updatePolicy'] as const) {
      const inspection = { validate, undecided, onRead: key === 'updatePolicy' ? undefined : onRead }
      this.inspector.expression(written[key] ?? null, this.path(name, words[key]), inspection)
    }
  }

  /** Heat refuses properties whose functions fail while every attribute is still null, whatever it will be. */
  private rehearse(name: string, { properties }: WrittenResource): void {
    if (!this.needs.get(name)?.size) return
    const { evaluator, findings } = this.context
    const expression = bindExpression(
      evaluator,
      properties ?? null,
      this.path(name, evaluator.version.words.properties),
    )
    const faults = faultsOf(expression, NULL_ATTRIBUTES)
    if (faults.length === 0 || faultsOf(expression, UNKNOWN_ATTRIBUTES).length > 0) return
    for (const { place, message } of faults)
      findings.add(place, `${message} (as in Heat, attributes are null during validation)`)
  }

  private addExplicitNeeds(name: string, { dependsOn }: WrittenResource, external: boolean): void {
    const { evaluator, findings, enabled } = this.context
    const key = evaluator.version.words.dependsOn
    if (external && dependsOn.length > 0)
      findings.add(this.locate(name, [key]), 'an external resource cannot depend on others')
    for (const [index, needed] of dependsOn.entries()) {
      const exists = enabled.get(needed)
      if (exists === undefined) {
        findings.add(
          this.locate(name, [key, index]),
          `there is no resource "${needed}".${didYouMean(needed, enabled.keys())}`,
        )
      } else if (exists !== false) this.need(name, needed, true)
    }
  }

  private need(name: string, needed: string, certain: boolean): void {
    const { enabled } = this.context
    for (const resource of [name, needed]) if (!this.needs.has(resource)) this.needs.set(resource, new Map())
    const edges = this.needs.get(name)
    edges?.set(needed, edges.get(needed) || (certain && enabled.get(name) === true && enabled.get(needed) === true))
  }

  private deletionPolicy(name: string, written: WrittenResource): DeletionPolicy {
    const { words, deletionPolicies } = this.context.evaluator.version
    const term = this.evaluateEarly(written.deletionPolicy, this.path(name, words.deletionPolicy))
    const word = reveal(term) ?? 'Delete'
    const policy = typeof word === 'string' ? deletionPolicies.get(word) : undefined
    if (policy) return policy
    const known = [...deletionPolicies.keys()]
    const hint = typeof term === 'string' ? didYouMean(term, known) : ''
    this.context.findings.add(
      this.locate(name, [words.deletionPolicy]),
      `${quote(term)} is not one of ${known.join(', ')}.${hint}`,
    )
    return 'Delete'
  }

  private externalId(name: string, written: WrittenResource, exists: boolean): ResourceDefinition['externalId'] {
    const term = this.evaluateEarly(exists ? written.externalId : undefined, this.path(name, 'external_id'))
    if (!isKnown(term)) return UNKNOWN
    const id = reveal(term)
    if (id === '') this.context.findings.add(this.locate(name, ['external_id']), 'the id is empty')
    return id === null ? undefined : str(id)
  }

  private evaluateEarly(written: Term | undefined, path: Path): Term {
    if (written === undefined) return null
    const { evaluator, findings } = this.context
    const term = findings.attempt(() => bindExpression(evaluator, written, path).evaluate(BEFORE_CREATION))
    return term === undefined ? UNKNOWN : term
  }

  private path(name: string, key: string): Path {
    return [this.context.evaluator.version.words.resources, name, key]
  }

  private locate(name: string, path: Path): Place {
    const { evaluator } = this.context
    return evaluator.locate([evaluator.version.words.resources, name, ...path])
  }
}

function faultsOf(expression: Expression, scope: Scope): readonly Problem[] {
  try {
    expression.evaluate(scope)
    return []
  } catch (error) {
    if (error instanceof TemplateError) return error.problems
    throw error
  }
}
