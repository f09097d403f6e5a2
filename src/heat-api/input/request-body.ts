import { z } from 'zod'
import { dumps, JsonError, loads } from '../../hot/value/json.ts'
import { type Dict, isDict, type Value } from '../../hot/value/value.ts'
import { badRequest } from '../protocol/errors.ts'
import { checkShape } from '../protocol/json.ts'

const boolean = z.union([z.boolean(), z.stringbool({ truthy: ['true'], falsy: ['false'] })], 'it must be true or false')
const dict = z.custom<Dict>((value) => value instanceof Map, 'it must be an object')
/** A document may come parsed, or as text. */
const document = z.union([z.string(), dict.transform((value) => dumps(value))], 'it must be an object or a text')
const tag = z
  .string()
  .max(80, 'a tag may have up to 80 characters')
  .regex(/^[^,]*$/, 'a tag cannot have a comma')
const minutes = z.union([z.bigint(), z.string().regex(/^\d+$/)], 'it must be a whole number').transform(Number)

const bodySchema = z.object({
  stack_name: z.string().optional(),
  template: document.optional(),
  template_url: z
    .string()
    .max(4096)
    .regex(/^https?:\/\//, 'it must be an http or https URL')
    .optional(),
  environment: document.optional(),
  environment_files: z.array(z.string().min(1).max(4096)).max(255).optional(),
  files: dict.refine(({ size }) => size <= 4096, 'there may be up to 4096').optional(),
  files_container: z.string().min(1).optional(),
  parameters: dict.optional(),
  clear_parameters: z.array(z.string()).optional(),
  tags: z
    .union(
      [z.array(z.string()), z.string().transform((text) => text.split(','))],
      'it must be a list, or a text with commas',
    )
    .transform((tags) => [...new Set(tags.filter(Boolean))])
    .pipe(z.array(tag).max(100))
    .optional(),
  timeout_mins: minutes.pipe(z.number().min(0).max(10_000_000)).optional(),
  disable_rollback: boolean.optional(),
  converge: boolean.optional(),
  adopt_stack_data: document.optional(),
})

/** The body of a request that creates, updates, previews or validates a stack. */
export type RequestBody = z.output<typeof bodySchema>

/** Reads JSON as Python does, so that `1.0` stays a float and keys keep their order. Throws ApiError. */
export function parseObject(text: string, what: string): Dict {
  let value: Value
  try {
    value = loads(text)
  } catch (error) {
    throw error instanceof JsonError ? badRequest(`${what} is not JSON: ${error.message}`) : error
  }
  if (!isDict(value)) throw badRequest(`${what} must be a JSON object.`)
  return value
}

/** Throws ApiError. */
export function parseRequestBody(text: string): RequestBody {
  // Clients send null, or an empty text, for what they were not given.
  const given = [...parseObject(text, "The request's body")].filter(
    ([key, value]) => value !== null && (value !== '' || key === 'tags'),
  )
  return checkShape(bodySchema, Object.fromEntries(given))
}
