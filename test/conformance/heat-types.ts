import { readFileSync } from 'node:fs'
import { z } from 'zod'
import type { Json } from '../../src/hot/value/plain.ts'
import { isObject, objectIn } from '../../src/openstack/http/fields.ts'

const heatProperty = z.object({
  type: z.string(),
  required: z.boolean().default(false),
  default: z.unknown().optional(),
  update_allowed: z.boolean().default(false),
  immutable: z.boolean().default(false),
  implemented: z.boolean().default(true),
  constraints: z.array(z.record(z.string(), z.unknown())).default([]),
  get schema() {
    return z.record(z.string(), heatProperty).optional()
  },
  get items() {
    return heatProperty.optional()
  },
})
const heatSchema = z.record(z.string(), heatProperty).default({})
const heatType = z.object({
  support: z.object({ status: z.string() }),
  properties: heatSchema,
  attributes: z.record(z.string(), z.unknown()),
  update_policy: heatSchema,
})

export type HeatProperty = z.infer<typeof heatProperty>
export type HeatType = z.infer<typeof heatType>

function read(file: string): Json {
  return JSON.parse(readFileSync(new URL(file, import.meta.url), 'utf8')) as Json
}

function mergePatch(target: Json | undefined, patch: Json): Json {
  if (!isObject(patch)) return patch
  const before = objectIn(target)
  const patched = Object.entries(patch).map(([key, value]) => [key, mergePatch(before[key], value ?? null)] as const)
  const merged = Object.entries({ ...before, ...Object.fromEntries(patched) })
  return Object.fromEntries(merged.filter(([key]) => patch[key] !== null))
}

function byName(types: Json): ReadonlyMap<string, HeatType> {
  return new Map(Object.entries(z.record(z.string(), heatType).parse(types)))
}

const recorded = read('resource-types.json')

export const HEAT_19: ReadonlyMap<string, HeatType> = byName(recorded)
export const NEWEST_HEAT: ReadonlyMap<string, HeatType> = byName(
  mergePatch(recorded, read('resource-types-newest.json')),
)
