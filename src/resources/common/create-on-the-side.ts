import { Failure } from '../../engine/model/failure.ts'
import type { HookContext } from './hook-context.ts'

/** Sends the request for a further object of a resource, and has the engine search for a duplicate if no answer comes. */
export async function createOnTheSide<T>(context: HookContext, request: () => Promise<T>): Promise<T> {
  try {
    return await request()
  } catch (error) {
    if (error instanceof Failure && error.details.uncertain) context.expectLateCreate()
    throw error
  }
}
