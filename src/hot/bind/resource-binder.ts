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
import { addResourceBudget } from '../core/budget.ts'

type Implementation = ResourceDefinition['implementation']

/** Accepts any property and has every attribute, so a resource whose type is broken causes no further errors. */
const NONE: Implementation = { kind: 'builtin', name: 'OS::Heat::None' }
const EMPTY: TermDict = new Map()
const LONGEST_CYCLE_SHOWN = 50
const NULL_ATTRIBUTES: Scope = { ...BEFORE_CREATION, reference: () => UNKNOWN }
const UNKNOWN_ATTRIBUTES: Scope = { ...NULL_ATTRIBUTES, attribute: () => UNKNOWN, attributes: () => UNKNOWN }
const SAMPLE_ATTRIBUTES = ['1', ['1'], new Map([['1', '1']])].map((value: Term): Scope => ({
  ...NULL_ATTRIBUTES,
  attribute: () => value,
}))

export interface BinderContext {
  readonly evaluator: Evaluator
  readonly diagnostics: Diagnostics
  readonly registry: Registry
  /** The evaluator's view of which resources exist, which is filled in here. */
  readonly enabled: Map<string, Truth>
  /** Throws TemplateError. */
  readonly implement: (type: string, resource: string, locate: () => Place) => Implementation
}

/** Turns a template's `resources` into definitions. */
export class ResourceBinder {
  readonly #context: BinderContext
  readonly #checker: StaticChecker
  readonly #dependencies = new Map<string, Map<string, boolean>>()

  constructor(context: BinderContext) {
    this.#context = context
    this.#checker = new StaticChecker(context.evaluator, context.diagnostics)
  }

  bind(resources: TermDict): Map<string, ResourceDefinition> {
    const { evaluator, diagnostics, enabled } = this.#context
    const { version } = evaluator
    addResourceBudget(evaluator, resources.size + 1)
    const read = [...resources].map(([name, written]) => {
      const resource = readResource(written, version, (path) => this.#locate(name, path), diagnostics)
      enabled.set(name, this.#checker.decide(resource.condition ?? null, this.#path(name, version.words.condition)))
      return [name, resource] as const
    })
    const defined = read.flatMap(([name, resource]) => this.#define(name, resource) ?? [])
    breakCycles(this.#dependencies, (cycle) => {
      const shown =
        cycle.length > LONGEST_CYCLE_SHOWN
          ? cycle.toSpliced(LONGEST_CYCLE_SHOWN - 2, Infinity, '...', ...cycle.slice(-2))
          : cycle
      diagnostics.add(this.#locate(cycle[0] ?? '', []), `resources depend on each other: ${shown.join(' -> ')}`)
    })
    for (const { name, dependsOn } of defined)
      for (const needed of this.#dependencies.get(name)?.keys() ?? []) dependsOn.push(needed)
    return new Map(defined.map((resource) => [resource.name, resource]))
  }

  /** Heat also reads a resource whose condition is false, and reports some of its errors. */
  #define(name: string, written: WrittenResource): (ResourceDefinition & { dependsOn: string[] }) | undefined {
    const { evaluator, registry, enabled } = this.#context
    const { words } = evaluator.version
    const exists = enabled.get(name) !== false
    const implementation = exists ? this.#implementation(name, written) : NONE
    const deletionPolicy = this.#deletionPolicy(name, written)
    const externalId = this.#externalId(name, written, exists)
    const validate = implementation.name !== NONE.name && externalId === undefined
    this.#checkExpressions(name, written, exists && typeof externalId !== 'string', validate)
    if (!exists) return undefined
    this.#checkName(name)
    this.#addExplicitDependencies(name, written, typeof externalId === 'string')
    if (validate && enabled.get(name) === true) this.#checkWithNullAttributes(name, written)

    const bind = (term: Term | undefined, key: string): Expression =>
      bindDictExpression(evaluator, term ?? EMPTY, this.#path(name, key))
    const rules = registry.rulesFor(name)
    return {
      name,
      place: this.#locate(name, []),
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

  #implementation(name: string, { type }: WrittenResource): Implementation {
    const { evaluator, diagnostics, implement } = this.#context
    if (type === undefined) return NONE
    return (
      diagnostics.attempt(() => implement(type, name, () => this.#locate(name, [evaluator.version.words.type]))) ?? NONE
    )
  }

  #checkName(name: string): void {
    const { evaluator, diagnostics } = this.#context
    if (name.includes('/')) diagnostics.add(this.#locate(name, []), 'the name of a resource cannot contain "/"')
    if (evaluator.stack.parameters.has(name))
      diagnostics.add(this.#locate(name, []), `"${name}" is also the name of a parameter`)
  }

  /** Only what properties and metadata read makes a dependency. */
  #checkExpressions(name: string, written: WrittenResource, depends: boolean, validate: boolean): void {
    const { words } = this.#context.evaluator.version
    const undecided = this.#context.enabled.get(name) === UNKNOWN
    const onRead = depends
      ? (resource: string, certain: boolean): void => this.#addDependency(name, resource, certain)
      : undefined
    for (const key of ['properties', 'metadata', 'updatePolicy'] as const) {
      const options = { validate, undecided, onRead: key === 'updatePolicy' ? undefined : onRead }
      this.#checker.expression(written[key] ?? null, this.#path(name, words[key]), options)
    }
  }

  /** Heat refuses properties whose functions fail while every attribute is still null, whatever it will be. */
  #checkWithNullAttributes(name: string, { properties }: WrittenResource): void {
    if (!this.#dependencies.get(name)?.size) return
    const { evaluator, diagnostics } = this.#context
    const expression = bindExpression(
      evaluator,
      properties ?? null,
      this.#path(name, evaluator.version.words.properties),
    )
    const problems = problemsOf(expression, NULL_ATTRIBUTES)
    if (problems.length === 0 || problemsOf(expression, UNKNOWN_ATTRIBUTES).length > 0) return
    // An unknown attribute hides every fault of the function that reads it, including those that no value would cure.
    const withValues = SAMPLE_ATTRIBUTES.map((scope) => problemsOf(expression, scope))
    const alwaysFails = withValues.every(({ length }) => length > 0)
    for (const { place, message } of problems) {
      const isOwnFault = alwaysFails && withValues.flat().some((other) => other.message === message)
      diagnostics.add(place, isOwnFault ? message : `${message} (as in Heat, attributes are null during validation)`)
    }
  }

  #addExplicitDependencies(name: string, { dependsOn }: WrittenResource, external: boolean): void {
    const { evaluator, diagnostics, enabled } = this.#context
    const key = evaluator.version.words.dependsOn
    if (external && dependsOn.length > 0)
      diagnostics.add(this.#locate(name, [key]), 'an external resource cannot depend on others')
    for (const [index, needed] of dependsOn.entries()) {
      const exists = enabled.get(needed)
      if (exists === undefined) {
        diagnostics.add(
          this.#locate(name, [key, index]),
          `there is no resource "${needed}".${didYouMean(needed, enabled.keys())}`,
        )
      } else if (exists !== false) this.#addDependency(name, needed, true)
    }
  }

  #addDependency(name: string, needed: string, certain: boolean): void {
    const { enabled } = this.#context
    for (const resource of [name, needed])
      if (!this.#dependencies.has(resource)) this.#dependencies.set(resource, new Map())
    const edges = this.#dependencies.get(name)
    edges?.set(needed, edges.get(needed) || (certain && enabled.get(name) === true && enabled.get(needed) === true))
  }

  #deletionPolicy(name: string, written: WrittenResource): DeletionPolicy {
    const { words, deletionPolicies } = this.#context.evaluator.version
    const term = this.#evaluateEarly(written.deletionPolicy, this.#path(name, words.deletionPolicy))
    const word = reveal(term) ?? 'Delete'
    const policy = typeof word === 'string' ? deletionPolicies.get(word) : undefined
    if (policy) return policy
    const known = [...deletionPolicies.keys()]
    const hint = typeof term === 'string' ? didYouMean(term, known) : ''
    this.#context.diagnostics.add(
      this.#locate(name, [words.deletionPolicy]),
      `${quote(term)} is not one of ${known.join(', ')}.${hint}`,
    )
    return 'Delete'
  }

  #externalId(name: string, written: WrittenResource, exists: boolean): ResourceDefinition['externalId'] {
    const term = this.#evaluateEarly(exists ? written.externalId : undefined, this.#path(name, 'external_id'))
    if (!isKnown(term)) return UNKNOWN
    const id = reveal(term)
    if (id === '') this.#context.diagnostics.add(this.#locate(name, ['external_id']), 'the id is empty')
    return id === null ? undefined : str(id)
  }

  #evaluateEarly(written: Term | undefined, path: Path): Term {
    if (written === undefined) return null
    const { evaluator, diagnostics } = this.#context
    const term = diagnostics.attempt(() => bindExpression(evaluator, written, path).evaluate(BEFORE_CREATION))
    return term === undefined ? UNKNOWN : term
  }

  #path(name: string, key: string): Path {
    return [this.#context.evaluator.version.words.resources, name, key]
  }

  #locate(name: string, path: Path): Place {
    const { evaluator } = this.#context
    return evaluator.locate([evaluator.version.words.resources, name, ...path])
  }
}

function problemsOf(expression: Expression, scope: Scope): readonly Problem[] {
  try {
    expression.evaluate(scope)
    return []
  } catch (error) {
    if (error instanceof TemplateError) return error.problems
    throw error
  }
}
