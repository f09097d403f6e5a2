import type { SourceFile } from '../../../hot/core/definition.ts'
import { str, truthy } from '../../../hot/value/python.ts'
import { type Dict, MASK, type Value } from '../../../hot/value/value.ts'
import { contentsOf, dictIn } from '../../../client/text/documents.ts'

const SECTIONS = ['parameters', 'parameter_defaults'] as const

export interface SplitEnvironment {
  /** The strings, for `spec.parameters`. Other values go in an environment, which keeps their types exactly. */
  readonly parameters: Dict
  /** Two environments; either may be empty. */
  readonly visible: Dict
  readonly hidden: Dict
}

/** Heat masks a value only where it has looked into the template, which it does not for a group's members. */
export function hiddenNames(templates: readonly SourceFile[]): Set<string> {
  const declared = templates
    .map(contentsOf)
    .flatMap((each) => [...dictIn(each.get('parameters') ?? each.get('Parameters'))])
  const isHidden = (schema: Dict): boolean => /^true$/i.test(str(schema.get('hidden') ?? schema.get('NoEcho') ?? false))
  return new Set(declared.filter(([, schema]) => isHidden(dictIn(schema))).map(([name]) => name))
}

export function maskedNames(environment: Dict): string[] {
  const all = SECTIONS.flatMap((section) => [...dictIn(environment.get(section))])
  return [...new Set(all.filter(([, value]) => value === MASK).map(([name]) => name))]
}

/** The hidden parameters whose values neither Heat nor the user has given. */
export function unknownNames(environment: Dict, unmasked: Dict | undefined, given: Dict): string[] {
  const unrevealed = SECTIONS.flatMap((section) => {
    const revealed = dictIn(unmasked?.get(section))
    return [...dictIn(environment.get(section))].filter(([name, value]) => value === MASK && !revealed.has(name))
  })
  return [...new Set(unrevealed.map(([name]) => name))].filter((name) => !given.has(name))
}

/** A value from the user replaces Heat's. If Heat has none of that name, it goes in `parameters`. */
function valuesIn(section: string, environment: Dict, unmasked: Dict | undefined, given: Dict): [string, Value][] {
  const own = dictIn(environment.get(section))
  const isNew = (name: string): boolean => SECTIONS.every((each) => !dictIn(environment.get(each)).has(name))
  const added = section === 'parameters' ? [...given].filter(([name]) => isNew(name)) : []
  const revealed = dictIn(unmasked?.get(section))
  const filled = [...own].map(([name, value]): [string, Value] => {
    return [name, given.get(name) ?? (value === MASK ? (revealed.get(name) ?? null) : value)]
  })
  return [...filled, ...added]
}

function withoutEmpty(sections: readonly (readonly [string, Value])[]): Dict {
  return new Map(sections.filter(([, section]) => truthy(section)))
}

/** Heat adds an empty `resources` to every registry. */
export function registryOf(environment: Dict): Dict {
  const entries = [...dictIn(environment.get('resource_registry'))]
  return new Map(entries.filter(([key, value]) => key !== 'resources' || dictIn(value).size > 0))
}

/** Splits Heat's merged environment into a visible part and one for a Secret. `unknownNames` must be empty. */
export function splitEnvironment(
  environment: Dict,
  unmasked: Dict | undefined,
  given: Dict,
  hidden: ReadonlySet<string>,
): SplitEnvironment {
  const secret = new Set([...hidden, ...maskedNames(environment)])
  const [values = [], defaults = []] = SECTIONS.map((section) => valuesIn(section, environment, unmasked, given))
  const kindOf = ([name, value]: [string, Value]): string => (secret.has(name) ? 'hidden' : typeof value)
  const parts = Map.groupBy(values, (entry) => (['hidden', 'string'].includes(kindOf(entry)) ? kindOf(entry) : 'other'))
  return {
    parameters: new Map(parts.get('string')),
    visible: withoutEmpty([
      ['parameters', new Map(parts.get('other'))],
      ['parameter_defaults', new Map(defaults.filter(([name]) => !secret.has(name)))],
      ['resource_registry', registryOf(environment)],
      ['event_sinks', environment.get('event_sinks') ?? []],
    ]),
    hidden: withoutEmpty([
      ['parameters', new Map(parts.get('hidden'))],
      ['parameter_defaults', new Map(defaults.filter(([name]) => secret.has(name)))],
    ]),
  }
}

export function withParameters(environment: Dict, parameters: Dict): Dict {
  const all = new Map([...parameters, ...dictIn(environment.get('parameters'))])
  return all.size > 0 ? new Map(environment).set('parameters', all) : environment
}
