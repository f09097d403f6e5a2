import type { z } from 'zod'
import type { ResourceData } from '../../engine/resource/resource-type.ts'
import { fromPlain, type Json, toPlain } from '../../hot/value/plain.ts'
import { reveal } from '../../hot/value/value.ts'
import type { CallContext } from './hook-context.ts'

/** One entry of a resource's stored `data`, parsed with `shape` if there is one. Undefined if it was never saved. */
export function note(resource: Pick<ResourceData, 'data'>, key: string): Json | undefined
export function note<T>(resource: Pick<ResourceData, 'data'>, key: string, shape: z.ZodType<T>): T | undefined
export function note({ data }: Pick<ResourceData, 'data'>, key: string, shape?: z.ZodType): unknown {
  const term = data.get(key)
  if (term === undefined) return undefined
  const value = toPlain(reveal(term))
  return shape ? shape.parse(value) : value
}

/** Undefined removes the entry. */
export function saveNote(session: CallContext, key: string, value: Json | undefined): Promise<void> {
  return session.save({ [key]: value === undefined ? undefined : fromPlain(value) })
}
