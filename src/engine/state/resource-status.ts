import type { Instance } from '../machine/instance.ts'
import { LONG_WAIT, type ResourceRow, type Wait } from '../model/stack-status.ts'
import type { State } from './state.ts'

/** One row for each path, for the instance that is in service or on its way to it. Not masked. */
export function resourceRows(state: State, waits: ReadonlyMap<string, Wait> | undefined, now: number): ResourceRow[] {
  const unhealthy = new Set(state.record.unhealthy)
  return state.current().map((instance): ResourceRow => {
    const { path, declaredType: type, action, status, key } = instance
    const wait = status === 'IN_PROGRESS' ? waits?.get(path) : undefined
    const waiting =
      wait && now - wait.since >= LONG_WAIT && `waiting for ${wait.what} since ${new Date(wait.since).toISOString()}`
    const marked = unhealthy.has(key) && action !== 'DELETE'
    return {
      path,
      type,
      status: marked ? 'CHECK_FAILED' : `${action}_${status}`,
      reason: marked
        ? (instance.unhealthyBecause ?? 'marked unhealthy')
        : waiting || whereItGoes(instance) || instance.reason || undefined,
      physicalId: instance.id || undefined,
    }
  })
}

function whereItGoes({ movedTo, unused }: Instance): string | undefined {
  if (movedTo) return `moved to HeatStack ${movedTo.stack}`
  return unused ? 'kept for another stack to take' : undefined
}
