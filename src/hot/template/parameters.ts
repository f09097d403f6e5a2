import { checkConstraint, lookupsFor, type Constraint, type ConstraintContext } from '../constraints/constraints.ts'
import { ConversionError, toParameterType } from '../constraints/convert.ts'
import type { Lookup, StackIdentity } from '../core/definition.ts'
import type { Diagnostics } from '../core/diagnostics.ts'
import { combine } from '../functions/apply.ts'
import type { ParameterSchema } from './parameter-schema.ts'
import type { Place } from '../core/template-error.ts'
import { str, typeName } from '../value/python.ts'
import {
  conceal,
  derive,
  isDict,
  isList,
  reveal,
  Secret,
  UNKNOWN,
  type Term,
  type TermDict,
  type Value,
} from '../value/value.ts'
import type { Version } from '../evaluate/versions.ts'
import { charge, locateBudgetError } from '../core/budget.ts'

/** A value for a parameter, and where it was given. */
export interface ParameterValue {
  readonly value: Term
  readonly locate: () => Place
}

export type ParameterValues = ReadonlyMap<string, ParameterValue>

/** Told of each value that becomes secret by being given to a hidden parameter. */
export type OnHidden = (value: Value) => void

export interface ParameterSources {
  readonly values: ParameterValues
  /** The environment's `parameter_defaults`. */
  readonly defaults: ParameterValues
  /** In a nested template the environment's default replaces the template's, which is then never checked. */
  readonly nested: boolean
  /** A string or a number that has only the template's default is checked, and then UNKNOWN. */
  readonly openDefaults?: boolean
  /** Names to hide although the template does not. */
  readonly hidden: ReadonlySet<string>
  readonly onMissing: (name: string, schema: ParameterSchema) => void
  readonly onHidden: OnHidden | undefined
}

export interface BoundParameters {
  /** Some value was reported to `onHidden`. */
  readonly hidesValues?: boolean
  readonly values: TermDict
  readonly lookups: readonly Lookup[]
}

export function effectiveDefault(
  name: string,
  schema: ParameterSchema,
  defaults: ParameterValues,
  nested: boolean,
): ParameterValue {
  const own = { value: schema.default, locate: (): Place => schema.locate([schema.defaultKey]) }
  return (nested ? defaults.get(name) : undefined) ?? own
}

/** A parameter that is wrong, or missing, is UNKNOWN. */
export function bindParameters(
  schemas: ReadonlyMap<string, ParameterSchema | undefined>,
  sources: ParameterSources,
  context: ConstraintContext,
  diagnostics: Diagnostics,
): BoundParameters {
  const values = new Map<string, Term>()
  const lookups: Lookup[] = []
  let hidesValues = false
  for (const [name, declared] of schemas) {
    values.set(name, UNKNOWN)
    if (!declared) continue
    const schema = sources.hidden.has(name) ? { ...declared, hidden: true } : declared
    const checker = new ParameterChecker(name, schema, context, diagnostics)
    const fallback = effectiveDefault(name, schema, sources.defaults, sources.nested)
    const fallbackFits = checker.checkDefault(fallback)
    const given = [sources.values.get(name), sources.defaults.get(name), fallback].find(
      (source) => source && !isNull(source.value),
    )
    if (!given) sources.onMissing(name, schema)
    else if (schema.hidden && !(given.value instanceof Secret)) {
      hidesValues = true
      sources.onHidden?.(reveal(given.value))
    }
    if (!given || (given === fallback && !fallbackFits)) continue
    const value = checker.accept(given)
    if (sources.openDefaults && given === fallback && ['string', 'number'].includes(schema.type)) continue
    values.set(name, value)
    lookups.push(...lookupsFor(schema.constraints, value, given.locate, context.cloudConstraints))
  }
  return { values, lookups, hidesValues }
}

function isNull(term: Term): boolean {
  return (term instanceof Secret ? term.value : term) === null
}

/** Checks values against one parameter's declaration. */
export class ParameterChecker {
  readonly #name: string
  readonly #schema: ParameterSchema
  readonly #context: ConstraintContext
  readonly #diagnostics: Diagnostics

  constructor(name: string, schema: ParameterSchema, context: ConstraintContext, diagnostics: Diagnostics) {
    this.#name = name
    this.#schema = schema
    this.#context = context
    this.#diagnostics = diagnostics
  }

  /** Heat holds a default, used or not, to the constraints as it is written, before any conversion. */
  checkDefault({ value, locate }: ParameterValue): boolean {
    const plain = reveal(value)
    if (plain === null) return true
    let written = value
    if (this.#schema.type === 'comma_delimited_list') {
      if (!isList(plain) && typeof plain !== 'string') {
        return this.#refuse(locate, `the default must be a list or comma-separated text, not ${typeName(plain)}`)
      }
      written = derive(value, () => (isList(plain) ? plain.map(str) : plain.split(',')))
    }
    const constraints = this.#schema.constraints.filter(({ kind }) => kind !== 'custom_constraint')
    return this.satisfies(written, constraints, locate, 'the default ')
  }

  /** The converted value, or UNKNOWN if it is wrong. */
  accept({ value, locate }: ParameterValue): Term {
    const { type, hidden, constraints } = this.#schema
    const converted = this.converting(locate, () =>
      type === 'json' && (isDict(value) || isList(value))
        ? value
        : derive(value, (plain) => toParameterType(type, plain)),
    )
    if (!this.satisfies(converted, constraints, locate)) return UNKNOWN
    return hidden ? conceal(converted) : converted
  }

  converting(locate: () => Place, convert: () => Term): Term {
    try {
      return convert()
    } catch (error) {
      if (!(error instanceof ConversionError)) throw error
      this.#refuse(locate, error.message)
      return UNKNOWN
    }
  }

  satisfies(value: Term, constraints: readonly Constraint[], locate: () => Place, subject = ''): boolean {
    const shown = this.#schema.hidden && constraints.length > 0 ? conceal(value) : value
    const { limits, cloudConstraints } = this.#context
    const problems = locateBudgetError(locate, () => {
      charge()
      return constraints.flatMap(
        (constraint) => checkConstraint(constraint, shown, this.#schema.type, limits, cloudConstraints) ?? [],
      )
    })
    for (const fault of problems) this.#refuse(locate, subject + fault)
    return problems.length === 0
  }

  #refuse(locate: () => Place, reason: string): false {
    this.#diagnostics.add(locate(), `parameter "${this.#name}": ${reason}`)
    return false
  }
}

/** Heat's value, whatever the cloud; `parameter_defaults` can change it. */
const AWS_REGION = 'ap-southeast-1'

export function pseudoParameters(
  version: Version,
  { name, id, projectId }: StackIdentity,
  defaults: ParameterValues,
): TermDict {
  const arn = (): Term =>
    combine(
      [projectId, name, id],
      (...parts) => `arn:openstack:heat::${parts.map(str).join('/').replace('/', ':stacks/')}`,
    )
  const builtIn =
    version.format === 'hot'
      ? { 'OS::stack_id': id, 'OS::stack_name': name, 'OS::project_id': projectId }
      : { 'AWS::StackId': arn(), 'AWS::StackName': name, 'AWS::Region': AWS_REGION }
  return new Map(
    Object.entries(builtIn).map(([key, value]: [string, Term]) => {
      const override = defaults.get(key)?.value ?? null
      return [key, override === null ? value : derive(override, str)]
    }),
  )
}
