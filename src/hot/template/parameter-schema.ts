import type { Constraint } from '../constraints/constraints.ts'
import { PARAMETER_TYPES } from '../constraints/convert.ts'
import type { ParameterType, ParameterDetails, ParameterGroup } from '../core/definition.ts'
import type { Locate, Path } from '../evaluate/evaluator.ts'
import type { Diagnostics } from '../core/diagnostics.ts'
import { cfnConstraints, readConstraint } from './parameter-constraints.ts'
import { str, truthy, typeName, words } from '../value/python.ts'
import { quote } from '../value/quote.ts'
import { didYouMean } from '../core/suggest.ts'
import { isDict, isList, stringAt, type Dict, type Value } from '../value/value.ts'
import type { Version } from '../evaluate/versions.ts'

export interface ParameterSchema extends ParameterDetails {
  /** Null when there is none. */
  readonly default: Value
  readonly defaultKey: string
  readonly constraints: readonly Constraint[]
  readonly immutable: boolean
  /** Null when there are none. */
  readonly tags: Value
  /** Within the parameter's declaration. */
  readonly locate: Locate
}

const HOT_KEYS = words('type description default schema constraints hidden label immutable')
const CFN_KEYS = words(
  'Type Default NoEcho AllowedValues AllowedPattern MaxLength MinLength MaxValue MinValue Description ConstraintDescription Label',
)
/** In the order of PARAMETER_TYPES. */
const CFN_TYPES = words('String Number CommaDelimitedList Json Boolean')

/** Gives undefined for a declaration too broken to use. */
export function readParameter(
  written: Value,
  version: Version,
  locate: Locate,
  diagnostics: Diagnostics,
): ParameterSchema | undefined {
  if (!isDict(written)) {
    diagnostics.add(locate([]), `a parameter must be a map with a "${version.words.type}", not ${typeName(written)}`)
    return undefined
  }
  const hot = version.format === 'hot'
  const keys = hot ? [...HOT_KEYS, ...(version.date >= '2018-03-02' ? ['tags'] : [])] : CFN_KEYS
  diagnostics.checkKeys(written, keys, 'parameter key', (key) => locate([key]))
  if (written.has('tags') && !isList(written.get('tags'))) diagnostics.add(locate(['tags']), '"tags" must be a list')
  const type = readType(written, version, locate, diagnostics)
  if (!type) return undefined

  const hasModulo = version.date >= '2017-02-24'
  const constraints = constraintEntries(written, hot, locate, diagnostics).flatMap(
    ([path, entry]) => diagnostics.attempt(() => readConstraint(entry, type, hasModulo, () => locate(path))) ?? [],
  )
  const defaultKey = hot ? 'default' : 'Default'
  return {
    type,
    label: stringAt(written, hot ? 'label' : 'Label'),
    description: stringAt(written, version.words.description),
    default: written.get(defaultKey) ?? null,
    defaultKey,
    constraints,
    hidden: hot ? truthy(written.get('hidden') ?? null) : str(written.get('NoEcho') ?? null).toLowerCase() === 'true',
    immutable: truthy(written.get('immutable') ?? null),
    tags: written.get('tags') ?? null,
    locate,
  }
}

function readType(
  written: Dict,
  version: Version,
  locate: Locate,
  diagnostics: Diagnostics,
): ParameterType | undefined {
  const key = version.words.type
  const names: readonly string[] = version.format === 'hot' ? PARAMETER_TYPES : CFN_TYPES
  const name = written.get(key)
  const type = typeof name === 'string' ? PARAMETER_TYPES[names.indexOf(name)] : undefined
  if (type) return type
  const fault = name === undefined ? `the parameter has no "${key}"` : `unknown parameter type ${quote(name)}`
  diagnostics.add(locate([key]), `${fault}; the types are ${names.join(', ')}.${didYouMean(str(name ?? ''), names)}`)
  return undefined
}

function constraintEntries(written: Dict, hot: boolean, locate: Locate, diagnostics: Diagnostics): [Path, Value][] {
  if (!hot) return cfnConstraints(written).map(([key, entry]) => [[key], entry])
  const entries = written.get('constraints') ?? []
  if (isList(entries)) return entries.map((entry, index) => [['constraints', index], entry])
  diagnostics.add(locate(['constraints']), `"constraints" must be a list, not ${typeName(entries)}`)
  return []
}

export function readParameterGroups(
  groups: Value,
  names: readonly string[],
  locate: Locate,
  diagnostics: Diagnostics,
): ParameterGroup[] {
  if (!truthy(groups)) return []
  if (!isList(groups)) {
    diagnostics.add(locate([]), `"parameter_groups" must be a list, not ${typeName(groups)}`)
    return []
  }
  const known = new Set<Value>([...names, 'OS::stack_id', 'OS::project_id'])
  const grouped = new Set<Value>()
  return groups.map((group, index) => {
    const members = isDict(group) ? group.get('parameters') : undefined
    if (!isList(members)) diagnostics.add(locate([index, 'parameters']), 'a group needs a list of "parameters"')
    for (const [position, name] of isList(members) ? members.entries() : []) {
      const refuse = (message: string): void => diagnostics.add(locate([index, 'parameters', position]), message)
      if (!known.has(name)) refuse(`there is no parameter ${quote(name)}.${didYouMean(str(name), names)}`)
      else if (grouped.has(name)) refuse(`the parameter ${quote(name)} is already in a group`)
      grouped.add(name)
    }
    return {
      label: stringAt(group, 'label'),
      description: stringAt(group, 'description'),
      parameters: isList(members) ? members.filter((name) => typeof name === 'string') : [],
    }
  })
}
