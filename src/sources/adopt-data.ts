import { FAILSAFE_SCHEMA, load, YAMLException } from 'js-yaml'
import { z } from 'zod'
import type { AdoptEntry } from '../engine/model/desired-state.ts'
import { decodeDocument } from '../hot/value/encoding.ts'
import { JsonError, loads } from '../hot/value/json.ts'
import { isDict } from '../hot/value/value.ts'
import { isObject } from '../openstack/http/fields.ts'
import type { Spec } from '../api/spec.ts'
import { SourceError } from './source-error.ts'
import type { ObjectReader } from './object-reader.ts'
import { decodeSource, originOf } from './decode.ts'

const FIELD = 'spec.adopt.valuesFrom'

const names = z.array(z.string().min(1)).refine((all) => new Set(all).size === all.length, 'a name is listed twice')
const jsonObject = z.string().refine(isJsonObject, 'it must be a JSON object, in quotes')
const adoptEntrySchema = z.strictObject({
  name: z.string().min(1).max(255).optional(),
  id: z.guid().optional(),
  secrets: z
    .partialRecord(z.enum(['value', 'private_key', 'secret', 'url', 'token', 'curl_cli']), z.string())
    .optional(),
  reported: z.partialRecord(z.enum(['signals', 'outputs']), jsonObject).optional(),
  members: names.optional(),
  removed: names.optional(),
})

function isJsonObject(text: string): boolean {
  try {
    return isDict(loads(text))
  } catch (error) {
    if (error instanceof JsonError) return false
    throw error
  }
}

/** Every scalar stays a string, so a password such as 0123 is kept as typed. */
function parse(text: string): unknown {
  try {
    return load(text, { schema: FAILSAFE_SCHEMA, maxAliases: 0 })
  } catch (error) {
    // The parser's own words can quote the text.
    const line = error instanceof YAMLException && error.mark ? ` at line ${error.mark.line + 1}` : ''
    throw SourceError.invalid(FIELD, `the Secret's key is not valid YAML${line}`)
  }
}

export function parseAdoptData(text: string): Map<string, AdoptEntry> {
  const document = parse(text)
  if (!isObject(document)) throw SourceError.invalid(FIELD, "the Secret's key must hold a map by resource path")
  const entries = Object.entries(document).map(([path, entry]): [string, AdoptEntry] => {
    const { data, error } = adoptEntrySchema.safeParse(entry)
    if (data) return [path, data]
    const [issue] = error.issues
    throw SourceError.invalid(FIELD, `${[`"${path}"`, ...(issue?.path ?? [])].join('.')}: ${issue?.message}`)
  })
  return new Map(entries)
}

export async function readAdoptData(
  reader: ObjectReader,
  { adopt }: Spec,
): Promise<Map<string, AdoptEntry> | undefined> {
  const source = adopt?.valuesFrom?.secretKeyRef
  if (!source) return undefined
  const bytes = await reader.key(FIELD, 'Secret', source)
  return parseAdoptData(decodeSource(FIELD, originOf({ secretKeyRef: source }), decodeDocument, bytes))
}
