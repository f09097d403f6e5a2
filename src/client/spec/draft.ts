import type { Source, SpecInput } from '../../api/spec.ts'
import type { ParameterType } from '../../hot/core/definition.ts'
import { dumps } from '../../hot/value/json.ts'
import { DEFAULT_LIMITS } from '../../hot/core/limits.ts'
import { fromPlain } from '../../hot/value/plain.ts'
import { str } from '../../hot/value/python.ts'
import { type Dict, isDict, isList, type Value } from '../../hot/value/value.ts'
import { parseDocument } from '../../hot/yaml/index.ts'
import { UserError } from '../user-error.ts'
import { dictIn, documentFile } from '../text/documents.ts'
import type { HiddenNames } from './hidden-names.ts'

const SECTIONS = ['parameters', 'parameter_defaults'] as const
const STRATEGIES = 'parameter_merge_strategies'

/** A spec that has its hidden values in place, to be edited and validated. It is never sent to the cluster as it is. */
export interface SpecDraft {
  readonly spec: SpecInput
  /** The entries of `spec.parameters` and `spec.environments` that belong in a Secret. */
  readonly secretParameters: ReadonlySet<string>
  readonly secretEnvironments: ReadonlySet<Source>
}

export function draftOf(spec: SpecInput): SpecDraft {
  return { spec, secretParameters: new Set(), secretEnvironments: new Set() }
}

/** A Secret holds only text, so this must be a text that the parameter's type parses to the same value. */
function asText(name: string, type: ParameterType | undefined, value: Value): string {
  if (typeof value === 'string') return value
  if (type === 'json') return dumps(value)
  if (type !== 'comma_delimited_list' || !isList(value)) return str(value)
  if (value.every((item) => !str(item).includes(','))) return value.map(str).join(',')
  throw new UserError(`an item of the hidden list "${name}" has a comma; give the list in an environment`)
}

/** The file without its hidden values, and a second that has only those. Undefined if it has none. */
export function splitEnvironment(source: Source, hidden: HiddenNames): { visible: Source; secret: Source } | undefined {
  if (source.inline === undefined) return undefined
  const path = source.path ?? 'environment.yaml'
  const { value: root } = parseDocument({ path, text: source.inline }, DEFAULT_LIMITS, 'yaml')
  if (!isDict(root)) return undefined
  const [visible, secret] = [new Map(root), new Map<string, Dict>()]
  for (const section of SECTIONS) {
    const isSecret = ([name, value]: [string, Value]): boolean => value !== null && hidden[section].has(name)
    const parts = Map.groupBy(dictIn(root.get(section)), isSecret)
    if (!parts.has(true)) continue
    visible.set(section, new Map(parts.get(false)))
    secret.set(section, new Map(parts.get(true)))
  }
  if (secret.size === 0) return undefined
  if (root.has(STRATEGIES)) secret.set(STRATEGIES, dictIn(root.get(STRATEGIES)))
  return {
    visible: { ...(source.path !== undefined && { path }), inline: documentFile(path, visible).text },
    secret: { path: `${path}.hidden`, inline: documentFile(path, secret).text },
  }
}

export function withHiddenParameters(draft: SpecDraft, hidden: HiddenNames): SpecDraft {
  const secretParameters = new Set<string>()
  const entries = Object.entries(draft.spec.parameters ?? {}).map(([name, value]) => {
    if (value === null || !(hidden.parameters.has(name) || draft.secretParameters.has(name)))
      return [name, value] as const
    secretParameters.add(name)
    return [name, asText(name, hidden.root.get(name)?.type, fromPlain(value))] as const
  })
  const parameters = draft.spec.parameters && Object.fromEntries(entries)
  return { ...draft, spec: { ...draft.spec, parameters }, secretParameters }
}

/** Splits each environment that has hidden values in two. If the same parts are there already, they move to the end. */
export function withHiddenEnvironments(draft: SpecDraft, hidden: HiddenNames): SpecDraft {
  const secretEnvironments = new Set(draft.secretEnvironments)
  let environments: Source[] = []
  for (const source of draft.spec.environments ?? []) {
    const split = secretEnvironments.has(source) ? undefined : splitEnvironment(source, hidden)
    const parts = split ? [split.visible, split.secret] : []
    const isRepeated = ({ path, inline }: Source): boolean =>
      parts.some((part) => part.path === path && part.inline === inline)
    environments = [...environments.filter((earlier) => !isRepeated(earlier)), ...(split ? parts : [source])]
    if (split) secretEnvironments.add(split.secret)
  }
  const spec = { ...draft.spec, environments: draft.spec.environments && environments }
  return { ...draft, spec, secretEnvironments }
}

export interface ExtractedValues {
  readonly spec: SpecInput
  /** The Secret's keys. There is no Secret if this is empty. */
  readonly values: ReadonlyMap<string, string>
}

/** Replaces each hidden value by a reference to the Secret of this name. */
export function extractHiddenValues(
  { spec, secretParameters, secretEnvironments }: SpecDraft,
  name: string,
): ExtractedValues {
  const values = new Map<string, string>()
  const store = (preferredKey: string, text: string): { secretKeyRef: { name: string; key: string } } => {
    const stem = preferredKey.replaceAll(/[^\w.-]|^\./g, '_').slice(0, 200)
    let key = stem
    for (let count = 2; key === '' || values.has(key); count++) key = `${stem}-${count}`
    values.set(key, text)
    return { secretKeyRef: { name, key } }
  }
  const parts = Map.groupBy(Object.entries(spec.parameters ?? {}), ([key]) => secretParameters.has(key))
  const references = (parts.get(true) ?? [])
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, text]) => ({ name: key, ...store(key, String(text)) }))
  const environments = spec.environments?.map((source) => {
    const { path = '', inline = '' } = source
    return secretEnvironments.has(source) ? { path, ...store(path, inline) } : source
  })
  if (values.size === 0) return { spec, values }
  const [visible, parametersFrom] = [parts.get(false), [...(spec.parametersFrom ?? []), ...references]]
  return {
    values,
    spec: {
      ...spec,
      parameters: visible && Object.fromEntries(visible),
      parametersFrom: parametersFrom.length > 0 ? parametersFrom : undefined,
      environments,
    },
  }
}

/** The reverse of `extractHiddenValues`. `find` gives the text for a reference to a hidden value, and otherwise undefined. */
export function inlineHiddenValues(
  spec: SpecInput,
  find: (reference: Source['secretKeyRef']) => string | undefined,
): SpecDraft {
  const secretEnvironments = new Set<Source>()
  const environments = spec.environments?.map((source) => {
    const inline = find(source.secretKeyRef)
    if (inline === undefined) return source
    const inlined = { path: source.path, inline }
    secretEnvironments.add(inlined)
    return inlined
  })
  const values = new Map<string, string>()
  for (const { name, secretKeyRef } of spec.parametersFrom ?? []) {
    const text = find(secretKeyRef)
    if (text !== undefined) values.set(name, text)
  }
  const parameters = { ...spec.parameters, ...Object.fromEntries(values) }
  const parametersFrom = spec.parametersFrom?.filter(({ name }) => !values.has(name))
  const inlined = { ...spec, environments, ...(values.size > 0 && { parameters, parametersFrom }) }
  return { spec: inlined, secretParameters: new Set(values.keys()), secretEnvironments }
}
