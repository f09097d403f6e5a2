import { z } from 'zod'
import type { SourceFile, StackInput } from '../../hot/core/definition.ts'
import { decodeDict, encode } from '../model/term-codec.ts'
import { checked, encoded, reading } from './parse.ts'

const fileSchema = z.object({ path: z.string(), text: z.string(), secret: z.boolean().optional() })
const inputSchema = z.object({
  template: fileSchema,
  environments: z.array(fileSchema),
  files: z.array(fileSchema),
  parameters: encoded,
})
type StoredInput = z.output<typeof inputSchema>

const byKey =
  <T>(key: (item: T) => string) =>
  (a: T, b: T): number =>
    Number(key(a) > key(b)) - Number(key(a) < key(b))

function canonical({ path, text, secret }: SourceFile): SourceFile {
  return secret ? { path, text, secret } : { path, text }
}

/** The same text for the same input, in whatever order its files and parameters were listed. */
export function storeInput(input: StackInput): string {
  const stored: StoredInput = {
    template: canonical(input.template),
    environments: input.environments.map(canonical),
    files: input.files.map(canonical).toSorted(byKey((file) => file.path)),
    parameters: encode(new Map([...input.parameters].toSorted(byKey(([name]) => name)))),
  }
  return JSON.stringify(stored)
}

export function loadInput(text: string): StackInput {
  const stored = reading('revision', () => checked(inputSchema, JSON.parse(text)))
  return { ...stored, parameters: decodeDict(stored.parameters) }
}
