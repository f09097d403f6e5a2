import { isDeepStrictEqual } from 'node:util'
import { DEFAULT_SCALAR_STYLE_RULES, dump, SCALAR_STYLE, type ScalarLayout } from 'js-yaml'
import type { Difference } from '../../engine/resource/resource-type.ts'
import { DEFAULT_LIMITS } from '../../hot/core/limits.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { type Json, type JsonObject, toPlain } from '../../hot/value/plain.ts'
import { parseDocument } from '../../hot/yaml/index.ts'
import { isObject, objectIn, objectsIn } from '../../openstack/http/fields.ts'
import { markerIn, markText } from '../common/marker.ts'
import { isArray, textOf } from '../common/response.ts'
import { plainProperties } from '../rest/request-body.ts'
import { POLICIES, type WorkflowProperties } from './workflow-properties.ts'

/** The marker is a comment, which Mistral keeps. A tag would be copied to each execution. */
const MARKER_LINE = /^# \[heatstack:[\w-]+\]\n/
const NOT_ASCII = /\P{ASCII}/gu

/** Mistral's language has hyphens in its keys, and refuses an empty text, list or map. */
function inMistralsWords(fields: JsonObject): JsonObject {
  const isEmpty = (value: Json | undefined): boolean =>
    value === undefined ||
    value === null ||
    value === '' ||
    (typeof value === 'object' && Object.keys(value).length === 0)
  const stated = Object.entries(fields).filter(([, value]) => !isEmpty(value))
  return Object.fromEntries(stated.map(([key, value]) => [key.replaceAll('_', '-'), value]))
}

function taskOf({ name, policies, join, ...fields }: JsonObject): [string, JsonObject] {
  const old = Object.entries(objectIn(policies)).filter(([key]) => POLICIES.includes(key))
  const count = /^\d+$/.test(textOf(join)) ? Number(join) : join
  return [textOf(name), inMistralsWords({ ...fields, ...Object.fromEntries(old), join: count })]
}

/** As in Heat, the definition has only the names of the inputs, and no default of a task that is zero or false. */
function specOf(properties: WorkflowProperties): JsonObject {
  const { type, description, tags, input, output, task_defaults, tasks } = plainProperties(properties)
  const defaults = Object.entries(objectIn(task_defaults)).filter(([, value]) => value)
  return inMistralsWords({
    type,
    description,
    tags,
    input: Object.keys(objectIn(input)),
    output,
    task_defaults: inMistralsWords(Object.fromEntries(defaults)),
    tasks: Object.fromEntries(objectsIn(tasks).map(taskOf)),
  })
}

function quoteForEscapes(layout: ScalarLayout): void {
  if (layout.node.value.search(NOT_ASCII) >= 0) layout.style = SCALAR_STYLE.DOUBLE_QUOTED
}

/** It is all ASCII, because Mistral's database usually cannot store an emoji. */
export function definitionOf(name: string, properties: WorkflowProperties): string {
  const scalarStyleRules = [...Object.values(DEFAULT_SCALAR_STYLE_RULES), quoteForEscapes]
  const text = dump({ version: '2.0', [name]: specOf(properties) }, { lineWidth: -1, noRefs: true, scalarStyleRules })
  return text.replace(NOT_ASCII, (character) => `\\U${character.codePointAt(0)?.toString(16).padStart(8, '0')}`)
}

export function markerOf({ definition }: JsonObject): string | undefined {
  return markerIn(MARKER_LINE.exec(textOf(definition))?.[0])
}

/** The definition with this marker in the place of any other, or with none. */
export function withMarker(definition: string, marker: string | undefined): string {
  return (marker === undefined ? '' : `# ${markText('', marker)}\n`) + definition.replace(MARKER_LINE, '')
}

function parse(text: string): JsonObject {
  try {
    return objectIn(toPlain(parseDocument({ path: 'definition', text }, DEFAULT_LIMITS, 'yaml').value))
  } catch (error) {
    if (error instanceof TemplateError) return {}
    throw error
  }
}

/** One that came in a workbook has only its own part of that, which Mistral does not take back. */
export function isWholeDefinition({ definition }: JsonObject): boolean {
  return 'version' in parse(textOf(definition))
}

function comparable({ input, type = 'direct', ...spec }: JsonObject): JsonObject {
  const names = isArray(input) ? input.flatMap((each) => (isObject(each) ? Object.keys(each) : textOf(each))) : []
  return { ...spec, type, input: names.toSorted() }
}

export function definitionDifferences(properties: WorkflowProperties, live: JsonObject): Record<string, Difference> {
  const wanted = comparable(specOf(properties))
  const actual = comparable(objectIn(parse(textOf(live.definition))[textOf(live.name)]))
  const differing = Object.keys(wanted).filter((key) => !isDeepStrictEqual(wanted[key], actual[key]))
  return Object.fromEntries(
    differing.map((key) => [key.replaceAll('-', '_'), { wanted: wanted[key], actual: actual[key] ?? null }]),
  )
}
