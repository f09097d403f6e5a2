import { type LoadOptions, loadStack } from '../../hot/bind/load.ts'
import { EXPIRATION } from '../../hot/constraints/custom-constraints.ts'
import { withinTotal } from '../../hot/core/budget.ts'
import type { Lookup, StackDefinition, StackIdentity, StackInput } from '../../hot/core/definition.ts'
import { type Problem, TemplateError } from '../../hot/core/template-error.ts'
import type { TypeInRegion } from '../graph/found-objects.ts'
import type { Catalogue } from '../resource/resource-type.ts'
import type { TypeTree } from './check-attributes.ts'
import { TooLarge, Validator, type ValidatorOptions } from './validator.ts'

export interface ValidateOptions<C> extends ValidatorOptions<C> {
  readonly parametersFromManifest?: boolean
  readonly onHidden?: LoadOptions['onHidden']
}

export interface Validated {
  readonly stack: StackDefinition
  readonly outline?: TypeTree
  readonly lookups: Lookup[]
  /** For `checkExpiries`. */
  readonly expiries: Lookup[]
  /** The `name` properties of the stack's own resources, as far as they are known, each with the types that have it. */
  readonly givenNames: ReadonlyMap<string, ReadonlySet<string>>
  /** Of its objects in the cloud. */
  readonly objectTypes: readonly TypeInRegion[]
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
    survey: Validator,
    report?: (problem: Problem) => void,
  ): Pick<Validated, 'stack' | 'outline'> | undefined => {
    const { findings } = survey
    const load = (): StackDefinition =>
      loadStack(input, identity, { ...loading, builtin: builtinTypes(catalogue), report })
    try {
      return withinTotal(options.limits, () => {
        const stack = findings.attempt(undefined, load)
        const examined = stack && { stack, outline: survey.stack(stack) }
        return findings.errors.problems.length === 0 ? examined : undefined
      })
    } catch (error) {
      throw error instanceof TooLarge ? new TemplateError(findings.errors.problems) : error
    }
  }

  const survey = new Validator(identity, options)
  const examined = examine(survey)
  if (examined) {
    const { givenNames, resources, findings } = survey
    const objectTypes = [...survey.objectTypes.values(), ...survey.memberTypes.values()]
    const lookups = findings.lookups.filter(({ kind }) => kind !== EXPIRATION)
    const expiries = findings.lookups.filter(({ kind }) => kind === EXPIRATION)
    const needsCloud = survey.objectTypes.size > 0 || lookups.length > 0
    return {
      ...examined,
      lookups,
      expiries,
      givenNames,
      objectTypes,
      needsCloud,
      resources,
      warnings: findings.warnings,
    }
  }
  // A stack that is loaded to go on past its problems must never run, so only this second survey gets one.
  const thorough = new Validator(identity, options)
  examine(thorough, (problem) => thorough.findings.report(problem))
  const { problems } = thorough.findings.errors
  throw new TemplateError(problems.length > 0 ? problems : survey.findings.errors.problems)
}
