import { z } from 'zod'
import type { TermDict } from '../../hot/value/value.ts'
import { type Instance, loadInstance, storeInstance } from '../machine/instance.ts'
import type { StackRecord } from '../machine/stack-record.ts'
import { OUTPUTS_DOCUMENT, RECORD_DOCUMENT } from '../model/state-store.ts'
import { decodeDict, encode } from '../model/term-codec.ts'
import { migrateInstance, migrateRecord } from './format-1.ts'
import { instanceSchema } from './instance-format.ts'
import { checked, encoded, pairs, reading } from './parse.ts'
import { recordSchema } from './record-format.ts'
import type { SharedTexts } from './shared-texts.ts'

export const PATH = 'path/'
export const REVISION = 'revision/'

export interface Outputs {
  readonly values: TermDict
  readonly errors: ReadonlyMap<string, string>
}

const anyList = z.array(z.unknown())
const outputsSchema = z.object({ values: encoded, errors: pairs })

/** Format 1 has no phases. */
function isFormat1(data: unknown): boolean {
  return typeof data === 'object' && data !== null && !('phase' in data)
}

export function parseRecord(texts: SharedTexts, document: string): StackRecord {
  return reading(RECORD_DOCUMENT, () => {
    const data = texts.parse(RECORD_DOCUMENT, document)
    return checked(recordSchema, isFormat1(data) ? migrateRecord(data) : data)
  })
}

/** A large field, such as a plan or a list of snapshots, is a document of its own, which is written when it changes. */
export function formatRecord(texts: SharedTexts, record: StackRecord): string {
  const { phase } = record
  const format = (object: object): string => {
    const fields = Object.entries(object).flatMap(([name, value]: [string, unknown]) => {
      if (value === undefined) return []
      const changesOften = value === phase || (phase.kind === 'running' && value === phase.operation)
      return `"${name}":${changesOften ? format(value as object) : texts.stringifyPart(value)}`
    })
    return `{${fields.join(',')}}`
  }
  return format(record)
}

/** The instances at one path, oldest first. */
export function parseInstances(texts: SharedTexts, key: string, document: string): Instance[] {
  return reading(key, () =>
    checked(anyList, texts.parse(key, document)).map((data) =>
      loadInstance(checked(instanceSchema, isFormat1(data) ? migrateInstance(data) : data)),
    ),
  )
}

export function formatInstances(texts: SharedTexts, instances: readonly Instance[]): string | undefined {
  return instances.length > 0 ? texts.stringify(instances.map(storeInstance)) : undefined
}

export function parseOutputs(texts: SharedTexts, document: string): Outputs {
  const { values, errors } = reading(OUTPUTS_DOCUMENT, () =>
    checked(outputsSchema, texts.parse(OUTPUTS_DOCUMENT, document)),
  )
  return { values: decodeDict(values), errors: new Map(errors) }
}

export function formatOutputs(texts: SharedTexts, { values, errors }: Outputs): string {
  return texts.stringify({ values: encode(values), errors: [...errors] })
}
