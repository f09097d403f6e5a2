import type { Locate } from '../evaluate/evaluator.ts'
import type { Diagnostics } from '../core/diagnostics.ts'
import { typeName } from '../value/python.ts'
import { isDict, isList, reveal, Secret, UNKNOWN, type Term, type TermDict } from '../value/value.ts'
import type { Version } from '../evaluate/versions.ts'

/** A resource as written. A key that is absent is undefined, and so is one that has been reported as wrong. */
export interface WrittenResource {
  readonly type?: string
  readonly description?: string
  readonly properties?: Term
  readonly metadata?: Term
  readonly updatePolicy?: Term
  readonly deletionPolicy?: Term
  readonly externalId?: Term
  readonly condition?: Term
  readonly dependsOn: readonly string[]
}

const NEWTON_KEYS = ['external_id', 'condition']

export function readResource(
  written: Term,
  version: Version,
  locate: Locate,
  diagnostics: Diagnostics,
): WrittenResource {
  const { words } = version
  if (!isDict(written)) {
    diagnostics.add(locate([]), `a resource must be a map with a "${words.type}", not ${typeName(reveal(written))}`)
    return { dependsOn: [] }
  }
  if (version.format === 'hot') checkKeys(written, version, locate, diagnostics)
  if (!written.has(words.type)) diagnostics.add(locate([]), `the resource has no "${words.type}"`)

  const field = (key: string, expected: string, fits: (term: Term) => boolean): Term | undefined => {
    const term = written.get(key)
    if (term === undefined || fits(term)) return term
    diagnostics.add(
      locate([key]),
      `"${key}" must be ${expected}, not ${term === '' ? 'empty' : typeName(reveal(term))}`,
    )
    return undefined
  }
  const map = (key: string): Term | undefined =>
    written.has(key) ? (field(key, 'a map', isMapLike) ?? UNKNOWN) : undefined
  const text = (key: string): Term | undefined =>
    field(key, 'a string', (term) => isText(term) || version.functions.callIn(term) !== undefined)
  const isCondition = (term: Term): boolean =>
    isText(term) || typeof term === 'boolean' || version.conditionFunctions.callIn(term) !== undefined

  const description = field(words.description, 'a string', isText)
  const type = field(words.type, 'the name of a type or a template', (term) => isText(term) && term !== '')
  const needs = field(words.dependsOn, 'a name or a list of names', (term) =>
    (isList(term) ? term : [term]).every(isText),
  )
  return {
    type: typeof type === 'string' ? type : undefined,
    description: isText(description) ? description : undefined,
    properties: map(words.properties),
    metadata: map(words.metadata),
    updatePolicy: map(words.updatePolicy),
    deletionPolicy: text(words.deletionPolicy),
    externalId: version.format === 'hot' && version.hasConditions ? text('external_id') : undefined,
    condition: version.hasConditions
      ? field(words.condition, 'a name, a boolean or a condition', isCondition)
      : undefined,
    dependsOn: (isList(needs) ? needs : [needs]).filter(isText),
  }
}

function isText(term: unknown): term is string {
  return typeof term === 'string'
}

/** A generated member's properties have been evaluated once already. */
function isMapLike(term: Term): boolean {
  return term === UNKNOWN || isDict(term instanceof Secret ? term.value : term)
}

function checkKeys(
  written: TermDict,
  { words, hasConditions }: Version,
  locate: Locate,
  diagnostics: Diagnostics,
): void {
  const { type, properties, metadata, dependsOn, deletionPolicy, updatePolicy, description } = words
  const keys = [type, properties, metadata, dependsOn, deletionPolicy, updatePolicy, description, ...NEWTON_KEYS]
  diagnostics.checkKeys(written, keys, 'resource key', (key) => locate([key]))
  for (const key of hasConditions ? [] : NEWTON_KEYS) {
    if (written.has(key)) diagnostics.add(locate([key]), `"${key}" needs heat_template_version 2016-10-14 or later`)
  }
}
