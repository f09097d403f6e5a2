import { type LoadOptions, loadStack } from '../../hot/bind/load.ts'
import { EXPIRATION } from '../../hot/constraints/custom-constraints.ts'
import { withTotalBudget } from '../../hot/core/budget.ts'
import type { Lookup, StackDefinition, StackIdentity, StackInput } from '../../hot/core/definition.ts'
import { type Problem, TemplateError } from '../../hot/core/template-error.ts'
import type { EventSink } from '../resource/event-sink.ts'
import type { Catalogue } from '../resource/catalogue.ts'
import type { TypeTree } from './check-attributes.ts'
import { checkEnvironment } from './check-environment.ts'
import { checkEventSinks } from './check-event-sinks.ts'
import { TooLarge, type TypeInRegion, Validator, type ValidatorOptions } from './validator.ts'

export interface ValidateOptions<C> extends ValidatorOptions<C> {
  readonly parametersFromManifest?: boolean
  readonly onHidden?: LoadOptions['onHidden']
}

export interface Validated {
  readonly stack: StackDefinition
  readonly typeTree?: TypeTree
  readonly lookups: Lookup[]
  /** For `checkExpiries`. */
  readonly expiries: Lookup[]
  /** The `name` properties of the stack's own resources, as far as they are known, each with the types that have it. */
  readonly givenNames: ReadonlyMap<string, ReadonlySet<string>>
  /** Of its objects in the cloud. */
  readonly objectTypes: readonly TypeInRegion[]
  readonly eventSinks: readonly EventSink[]
  readonly needsCloud: boolean
  readonly resources: number
  readonly warnings: Problem[]
}

/** What the template language needs to know of the built-in types. */
export function builtinTypes({ types, missing }: Catalogue<unknown>): LoadOptions['builtin'] {
  return (name) => {
    const type = types.get(name)
    if (!type) return missing.has(name) ? 'unimplemented' : undefined
    const properties = new Map(Object.entries(type.properties).map(([key, { spec }]) => [key, spec]))
    return { properties, attributes: Object.keys(type.attributes) }
  }
}

/** Everything that can be checked without a cloud, at every depth. Throws one TemplateError with all problems. */
export function validateStack<C>(input: StackInput, identity: StackIdentity, options: ValidateOptions<C>): Validated {
  const { catalogue, ...loading } = options
  const examine = (
    validator: Validator,
    report?: (problem: Problem) => void,
  ): Pick<Validated, 'stack' | 'typeTree' | 'eventSinks'> | undefined => {
    const { diagnostics } = validator
    const load = (): StackDefinition =>
      loadStack(input, identity, {
        ...loading,
        builtin: builtinTypes(catalogue),
        cloudConstraints: catalogue.cloudConstraints,
        report,
      })
    try {
      return withTotalBudget(options.limits, () => {
        const stack = diagnostics.attempt(undefined, load)
        if (!stack) return undefined
        const typeTree = validator.stack(stack)
        checkEnvironment(stack, typeTree, diagnostics)
        const eventSinks = checkEventSinks(stack.environment.eventSinks, validator, options)
        return diagnostics.errors.problems.length === 0 ? { stack, typeTree, eventSinks } : undefined
      })
    } catch (error) {
      throw error instanceof TooLarge ? new TemplateError(diagnostics.errors.problems) : error
    }
  }

  const validator = new Validator(identity, options)
  const examined = examine(validator)
  if (examined) {
    const { givenNames, resources, diagnostics } = validator
    const objectTypes = [...validator.objectTypes.values(), ...validator.memberTypes.values()]
    const lookups = diagnostics.lookups.filter(({ kind }) => kind !== EXPIRATION)
    const expiries = diagnostics.lookups.filter(({ kind }) => kind === EXPIRATION)
    const needsCloud = validator.objectTypes.size > 0 || lookups.length > 0
    return {
      ...examined,
      lookups,
      expiries,
      givenNames,
      objectTypes,
      needsCloud,
      resources,
      warnings: diagnostics.warnings,
    }
  }
  // A stack that is loaded to go on past its problems must never run, so only this second pass gets one.
  const complete = new Validator(identity, options)
  examine(complete, (problem) => complete.diagnostics.report(problem))
  const { problems } = complete.diagnostics.errors
  throw new TemplateError(problems.length > 0 ? problems : validator.diagnostics.errors.problems)
}
