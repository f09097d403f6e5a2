import { ConversionError } from '../constraints/convert.ts'
import type { EventSinkEntry, ParameterType, SourceFile } from '../core/definition.ts'
import type { Locate } from '../evaluate/evaluator.ts'
import type { Diagnostics } from '../core/diagnostics.ts'
import { combine } from '../functions/apply.ts'
import type { Limits } from '../core/limits.ts'
import { MERGE_STRATEGIES, mergeValues, type MergeStrategy } from '../constraints/merge.ts'
import type { ParameterValue, ParameterValues } from './parameters.ts'
import type { Place, Problem } from '../core/template-error.ts'
import { str, truthy, typeName, words } from '../value/python.ts'
import { readRules } from './registry-format.ts'
import type { RegistryMapping, ResourceRules } from './registry.ts'
import { didYouMean } from '../core/suggest.ts'
import { isDict, isList, Secret, UNKNOWN, type Dict, type Term, type Value } from '../value/value.ts'
import { parseDocument } from '../yaml/index.ts'

/** A stack's environment files, merged. */
export interface Environment {
  readonly parameters: ParameterValues
  readonly defaults: ParameterValues
  readonly encrypted: ReadonlySet<string>
  readonly types: ReadonlyMap<string, RegistryMapping>
  readonly resources: ReadonlyMap<string, ResourceRules>
  /** Entries that Heat accepts and does nothing with. */
  readonly ineffective: readonly Problem[]
  readonly eventSinks: readonly EventSinkEntry[]
}

export interface MergeContext {
  readonly limits: Limits
  readonly diagnostics: Diagnostics
  /** Of a parameter that any of the stack's templates declares. */
  readonly typeOf: (name: string) => ParameterType | undefined
  readonly hasExplicitParameters: boolean
  /** The root template's parameters. With them, a name that Heat would skip is refused if it is nearly one of these. */
  readonly declared?: readonly string[]
}

const MAP_SECTIONS = words('parameters parameter_defaults resource_registry parameter_merge_strategies')
const LIST_SECTIONS = words('encrypted_param_names event_sinks')

interface EnvironmentFile {
  readonly source: SourceFile
  readonly locate: Locate
  readonly map: (section: string) => Dict
  readonly list: (section: string) => readonly Value[]
}

export function mergeEnvironments(sources: readonly SourceFile[], context: MergeContext): Environment {
  const { diagnostics } = context
  const merger = new ParameterMerger(context)
  const parameters = new Map<string, ParameterValue>()
  const defaults = new Map<string, ParameterValue>()
  const encrypted = new Set<string>()
  const types = new Map<string, RegistryMapping>()
  const ineffective: Problem[] = []
  const eventSinks: EventSinkEntry[] = []
  let resources: Environment['resources'] = new Map()
  for (const source of sources) {
    const file = diagnostics.attempt(() => readEnvironment(source, context))
    if (!file) continue
    merger.merge(parameters, file, 'parameters', parameters.size === 0 && !context.hasExplicitParameters)
    merger.merge(defaults, file, 'parameter_defaults', defaults.size === 0)
    for (const name of file.list('encrypted_param_names')) encrypted.add(str(name))
    for (const [index, value] of file.list('event_sinks').entries())
      eventSinks.push({ value, locate: (path) => file.locate(['event_sinks', index, ...path]) })
    const locate: Locate = (path) => file.locate(['resource_registry', ...path])
    const rules = readRules(file.map('resource_registry'), source.path, locate, diagnostics)
    for (const [key, mapping] of rules.types) types.set(key, mapping)
    const own = rules.resources.get('resources')?.resources
    ineffective.push(
      ...misplacedRules(rules),
      ...(own ? replacedRules(resources, own) : []),
      ...unknownNames(file, context),
    )
    resources = own ?? resources
  }
  return { parameters, defaults, encrypted, types, resources, ineffective, eventSinks }
}

function misplacedRules(rules: ResourceRules): Problem[] {
  const { resources: section, ...others } = Object.fromEntries(rules.resources)
  const nameless = [rules, section].filter((each) => each && each.hooks.length + each.restrictedActions.length > 0)
  const message = 'this has no effect here; the entry for a resource goes under resource_registry.resources.NAME'
  return [...nameless, ...Object.values(others)].map((each) => ({ place: each?.place, message }))
}

/** As in Heat, a later file's `resources` replaces an earlier one's as a whole. */
function replacedRules(earlier: Environment['resources'], later: Environment['resources']): Problem[] {
  const message = "this has no effect, because a later environment's resource_registry.resources replaces this one's"
  return [...earlier].flatMap(([name, { place }]) => (later.has(name) ? [] : { place, message }))
}

function unknownNames(file: EnvironmentFile, { typeOf, declared = [] }: MergeContext): Problem[] {
  const encrypted = file
    .list('encrypted_param_names')
    .map((name, index) => [str(name), 'encrypted_param_names', index] as const)
  const merged = [...file.map('parameter_merge_strategies').keys()]
    .filter((name) => name !== 'default')
    .map((name) => [name, 'parameter_merge_strategies', name] as const)
  return [...encrypted, ...merged]
    .filter(([name]) => typeOf(name) === undefined)
    .map(([name, ...path]) => ({
      place: file.locate(path),
      message: `no template has a parameter "${name}", so this has no effect.${didYouMean(name, declared)}`,
    }))
}

function readEnvironment(source: SourceFile, { limits, diagnostics }: MergeContext): EnvironmentFile {
  const { value, locate } = parseDocument(source, limits, 'yaml')
  const root = isDict(value) ? value : new Map<string, Value>()
  if (value !== null && !isDict(value))
    diagnostics.add(locate([]), `an environment must be a map, not ${typeName(value)}`)
  diagnostics.checkKeys(root, [...MAP_SECTIONS, ...LIST_SECTIONS], 'environment section', (key) => locate([key]))
  for (const [name, section] of root) {
    const fault = sectionProblem(name, section)
    if (fault) diagnostics.add(locate([name]), `"${name}" ${fault}`)
  }
  return {
    source,
    locate,
    map: (name) => [root.get(name)].find(isDict) ?? new Map(),
    list: (name) => [root.get(name)].find(isList) ?? [],
  }
}

function sectionProblem(name: string, section: Value): string | undefined {
  const wantsMap = MAP_SECTIONS.includes(name)
  if (!wantsMap && !LIST_SECTIONS.includes(name)) return undefined
  if (section === null) return `is empty; remove it or write ${wantsMap ? '{}' : '[]'}`
  if (!truthy(section)) return undefined
  if (wantsMap ? isDict(section) : isList(section)) return undefined
  return `must be ${wantsMap ? 'a map' : 'a list'}, not ${typeName(section)}`
}

class ParameterMerger {
  readonly #context: MergeContext
  /** The first file that sets a parameter fixes its strategy. */
  readonly #strategies = new Map<string, Value>()

  constructor(context: MergeContext) {
    this.#context = context
  }

  /** Heat takes the `first` section whole, and from later ones only the parameters that some template declares. */
  merge(into: Map<string, ParameterValue>, file: EnvironmentFile, section: string, first: boolean): void {
    for (const [name, value] of file.map(section)) {
      const locate = (): Place => file.locate([section, name])
      const given = { value: file.source.secret && value !== null ? new Secret(value) : value, locate }
      const type = value === null ? undefined : this.#context.typeOf(name)
      const strategy = type && this.#strategyFor(name, file, locate)
      if (first || strategy === 'overwrite') into.set(name, given)
      else if (type) into.set(name, this.#merged(name, type, into.get(name), given, strategy === 'deep_merge'))
      else if (section === 'parameters') this.#checkSpelling(name, file, locate)
    }
  }

  /** An environment that serves several templates has names that this one lacks, so only a near miss is an error. */
  #checkSpelling(name: string, file: EnvironmentFile, locate: () => Place): void {
    const { declared = [], diagnostics } = this.#context
    if (declared.includes(name)) return
    const given = file.map('parameters')
    const unset = declared.filter((other) => !given.has(other))
    const suggestion = didYouMean(name, unset)
    if (suggestion) diagnostics.add(locate(), `the template has no parameter "${name}".${suggestion}`)
  }

  #strategyFor(name: string, file: EnvironmentFile, locate: () => Place): MergeStrategy {
    const written = file.map('parameter_merge_strategies')
    const fallback = written.get('default') ?? 'overwrite'
    const earlier = this.#strategies.get(name)
    const wanted = written.has(name) ? written.get(name) : (earlier ?? fallback)
    const strategy = MERGE_STRATEGIES.find((known) => known === wanted) ?? fallback
    if (earlier === undefined) this.#strategies.set(name, strategy)
    else if (earlier !== strategy) {
      const conflict = `the merge strategy "${str(strategy)}" conflicts with "${str(earlier)}" in an earlier environment`
      this.#context.diagnostics.add(locate(), `parameter "${name}": ${conflict}`)
    }
    return MERGE_STRATEGIES.find((known) => known === strategy) ?? 'overwrite'
  }

  #merged(
    name: string,
    type: ParameterType,
    old: ParameterValue | undefined,
    added: ParameterValue,
    deep: boolean,
  ): ParameterValue {
    try {
      const terms: Term[] = [old?.value ?? null, added.value]
      return { ...added, value: combine(terms, (earlier, later) => mergeValues(type, earlier, later, deep)) }
    } catch (error) {
      if (!(error instanceof ConversionError)) throw error
      this.#context.diagnostics.add(added.locate(), `parameter "${name}": ${error.message}`)
      return { ...added, value: UNKNOWN }
    }
  }
}
