import type { ParameterGroup, SourceFile } from '../core/definition.ts'
import type { Locate } from '../evaluate/evaluator.ts'
import { Diagnostics } from '../core/diagnostics.ts'
import type { Limits } from '../core/limits.ts'
import { readParameter, readParameterGroups, type ParameterSchema } from './parameter-schema.ts'
import { TemplateError, type Problem } from '../core/template-error.ts'
import { truthy, typeName } from '../value/python.ts'
import { quote } from '../value/quote.ts'
import { didYouMean } from '../core/suggest.ts'
import { isEncodedFile } from '../value/encoding.ts'
import { isDict, stringAt, type Dict, type TermDict, type Value } from '../value/value.ts'
import { VERSION_KEYS, VERSIONS, type Version } from '../evaluate/versions.ts'
import { parseDocument } from '../yaml/index.ts'

/** What a file says whatever its parameters are. */
export interface Template {
  readonly path: string
  /** The template's text came from a Secret. */
  readonly secret?: boolean
  /** Absent for the template that a group makes of its members. */
  readonly file?: SourceFile
  readonly version: Version
  readonly locate: Locate
  readonly description?: string
  /** Undefined for a parameter whose declaration is among the problems. */
  readonly parameters: ReadonlyMap<string, ParameterSchema | undefined>
  readonly parameterGroups: readonly ParameterGroup[]
  readonly mappings: Value
  readonly conditions: Dict
  readonly resources: TermDict
  readonly outputs: Dict
  readonly problems: readonly Problem[]
}

/** Throws TemplateError only if the file cannot be read as a template at all. */
export function readTemplate(file: SourceFile, limits: Limits): Template {
  const { value, locate } = parseDocument(file, limits)
  const root = value ?? new Map<string, Value>()
  if (typeof root === 'string' && isEncodedFile(file.text)) {
    throw TemplateError.at(locate([]), 'the file is not UTF-8; save it as UTF-8')
  }
  if (!isDict(root)) throw TemplateError.at(locate([]), `a template must be a map of sections, not ${typeName(root)}`)
  const version = readVersion(root, locate)
  const { words } = version
  const diagnostics = new Diagnostics()
  checkSections(root, version, locate, diagnostics)

  const section = (name: string, lenient = true): Dict => {
    const content = root.get(name)
    if (isDict(content)) return content
    if (content !== undefined && (truthy(content) || !lenient)) {
      diagnostics.add(locate([name]), `"${name}" must be a map, not ${typeName(content)}`)
    }
    return new Map()
  }
  const parameters = new Map(
    [...section(words.parameters)].map(([name, written]) => [
      name,
      readParameter(written, version, (path) => locate([words.parameters, name, ...path]), diagnostics),
    ]),
  )
  const groups = version.format === 'hot' ? (root.get('parameter_groups') ?? null) : null
  const parameterGroups = readParameterGroups(
    groups,
    [...parameters.keys()],
    (path) => locate(['parameter_groups', ...path]),
    diagnostics,
  )
  return {
    path: file.path,
    secret: file.secret,
    file,
    version,
    locate,
    description: stringAt(root, words.description),
    parameters,
    parameterGroups,
    mappings: root.get('Mappings') ?? null,
    conditions: version.hasConditions ? section(words.conditions, false) : new Map(),
    resources: section(words.resources),
    outputs: section(words.outputs),
    problems: diagnostics.problems,
  }
}

function readVersion(root: Dict, locate: Locate): Version {
  const present = VERSION_KEYS.filter((name) => root.has(name))
  const [key = present[0], other] = present.filter((name) => typeof root.get(name) === 'string')
  if (other !== undefined)
    throw TemplateError.at(locate([other]), `a template cannot have both "${key}" and "${other}"`)
  if (key === undefined) {
    const typo = [...root.keys()].find((name) => didYouMean(name, VERSION_KEYS))
    const hint = typo === undefined ? '' : didYouMean(typo, VERSION_KEYS)
    throw TemplateError.at(
      locate(typo === undefined ? [] : [typo]),
      `the template has no "heat_template_version".${hint}`,
    )
  }
  const name = root.get(key) ?? null
  const candidates = VERSIONS.filter((version) => version.key === key)
  const version = candidates.find(({ date, alias }) => name === date || name === alias)
  if (version) return version
  const names = candidates.flatMap(({ date, alias }) => (alias ? [date, alias] : [date]))
  const hint = typeof name === 'string' ? didYouMean(name, names) : ''
  const message = `unknown version ${quote(name)}; the versions are ${names.join(', ')}.${hint}`
  throw new TemplateError([{ place: locate([key]), message, fault: { kind: 'unknown-version' } }])
}

function checkSections(root: Dict, version: Version, locate: Locate, diagnostics: Diagnostics): void {
  const rest = new Map(root)
  if (version.format === 'hot' && !version.hasConditions && rest.delete('conditions')) {
    diagnostics.add(locate(['conditions']), '"conditions" needs heat_template_version 2016-10-14 or later')
  }
  diagnostics.checkKeys(rest, version.sections, 'section', (key) => locate([key]))
}
