import type { SourceFile } from '../../../hot/definition.ts'
import { str } from '../../../hot/python.ts'
import { type Dict, MASK, type Value } from '../../../hot/value.ts'
import { CliError } from '../../cli-error.ts'
import { contentsOf, dictIn } from './documents.ts'

const SECTIONS = ['parameters', 'parameter_defaults'] as const

export interface Divided {
  /** For `spec.parameters`, which keeps nothing but text exactly. */
  readonly parameters: Dict
  /** Two environments; either may be empty. */
  readonly open: Dict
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

/** A given value takes the place of Heat's. One that Heat has none for is a parameter of the root template. */
function valuesIn(section: string, environment: Dict, unmasked: Dict | undefined, given: Dict): [string, Value][] {
  const own = dictIn(environment.get(section))
  const isNew = (name: string): boolean => SECTIONS.every((each) => !dictIn(environment.get(each)).has(name))
  const added = section === 'parameters' ? [...given].filter(([name]) => isNew(name)) : []
  const revealed = dictIn(unmasked?.get(section))
  const filled = [...own].map(([name, value]): [string, Value] => {
    if (value !== MASK) return [name, given.get(name) ?? value]
    const known = given.has(name) ? given.get(name) : revealed.get(name)
    if (known !== undefined) return [name, known]
    const missing = maskedNames(environment).filter((each) => !given.has(each))
    const flags = missing.map((each) => `--parameter-file ${each}=FILE`).join(' ')
    throw new CliError(
      `Heat does not reveal the hidden ${missing.length > 1 ? 'parameters' : 'parameter'} ${missing.join(', ')}. ` +
        `Give what the stack was made with: ${flags}, or --parameter NAME=VALUE`,
    )
  })
  return [...filled, ...added]
}

function withoutEmpty(sections: readonly (readonly [string, Dict])[]): Dict {
  return new Map(sections.filter(([, section]) => section.size > 0))
}

/** Heat adds an empty `resources` to every registry. */
export function registryOf(environment: Dict): Dict {
  const entries = [...dictIn(environment.get('resource_registry'))]
  return new Map(entries.filter(([key, value]) => key !== 'resources' || dictIn(value).size > 0))
}

/** Parts Heat's merged environment into what may be seen and what goes in a Secret. Throws if a value is not known. */
export function divide(
  environment: Dict,
  unmasked: Dict | undefined,
  given: Dict,
  hidden: ReadonlySet<string>,
): Divided {
  const secret = new Set([...hidden, ...maskedNames(environment)])
  const [values = [], defaults = []] = SECTIONS.map((section) => valuesIn(section, environment, unmasked, given))
  const kindOf = ([name, value]: [string, Value]): string => (secret.has(name) ? 'hidden' : typeof value)
  const parts = Map.groupBy(values, (entry) => (['hidden', 'string'].includes(kindOf(entry)) ? kindOf(entry) : 'other'))
  return {
    parameters: new Map(parts.get('string')),
    open: withoutEmpty([
      ['parameters', new Map(parts.get('other'))],
      ['parameter_defaults', new Map(defaults.filter(([name]) => !secret.has(name)))],
      ['resource_registry', registryOf(environment)],
    ]),
    hidden: withoutEmpty([
      ['parameters', new Map(parts.get('hidden'))],
      ['parameter_defaults', new Map(defaults.filter(([name]) => secret.has(name)))],
    ]),
  }
}
