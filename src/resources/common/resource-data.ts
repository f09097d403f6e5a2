import type { z } from 'zod'
import type { ResourceData } from '../../engine/resource/context.ts'
import { fromPlain, type Json, toPlain } from '../../hot/value/plain.ts'
import { reveal } from '../../hot/value/value.ts'
import type { HookContext } from './hook-context.ts'

/** One entry of a resource's stored `data`, parsed with `shape` if there is one. Undefined if it was never saved. */
export function readData(resource: Pick<ResourceData, 'data'>, key: string): Json | undefined
export function readData<T>(resource: Pick<ResourceData, 'data'>, key: string, shape: z.ZodType<T>): T | undefined
export function readData({ data }: Pick<ResourceData, 'data'>, key: string, shape?: z.ZodType): unknown {
  const term = data.get(key)
  if (term === undefined) return undefined
  const value = toPlain(reveal(term))
  return shape ? shape.parse(value) : value
}

/** Undefined removes the entry. */
export function saveData(context: HookContext, key: string, value: Json | undefined): Promise<void> {
  return context.save({ [key]: value === undefined ? undefined : fromPlain(value) })
}
