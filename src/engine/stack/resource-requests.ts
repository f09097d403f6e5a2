import { didYouMean } from '../../hot/core/suggest.ts'
import type { StackContext } from '../context/stack-context.ts'
import { advancePhase } from '../machine/instance-phase.ts'
import type { Instance } from '../machine/instance.ts'
import { resumesForUnhealthy } from '../machine/next-operation.ts'
import { unhealthyIn } from '../machine/operation.ts'
import { isConverged, operationOf } from '../machine/stack-record.ts'
import type { Policy } from '../model/desired-state.ts'
import type { State } from '../state/state.ts'
import { accepted, ignored, refused, type Reply, withoutToken } from './answers.ts'

function pathsIn({ secrets }: State, value: string): string[] {
  return withoutToken(value)
    .split(',')
    .map((path) => secrets.realPath(path.trim()))
}

/** What follows the token and a space, as in `web@1 its disk is full`. */
function reasonIn(value: string): string | undefined {
  return /@\S* +(.{1,255})/s.exec(value)?.[1]
}

function instancesNamed(state: State, value: string): Instance[] | Reply {
  const instances: Instance[] = []
  for (const path of pathsIn(state, value)) {
    const instance = state.at(path).at(-1)
    if (!instance) {
      const paths = state.current().map((each) => each.path)
      return refused(`There is no resource "${path}".${didYouMean(path, paths)}`)
    }
    instances.push(instance)
  }
  return instances
}

/** While a replacement is unfinished, a path has older instances, which would otherwise come back into service. */
function keysAtPathsOf(state: State, instances: readonly Instance[]): string[] {
  return instances.flatMap(({ path }) => state.at(path).map(({ key }) => key))
}

export function markUnhealthy(state: State, value: string, { replaceUnhealthy }: Policy): Reply {
  const instances = instancesNamed(state, value)
  if (!Array.isArray(instances)) return instances
  const external = instances.find(({ ownership }) => ownership === 'external')
  if (external) return refused(`${external.path} is external, so the stack cannot replace it`)
  const waitsForUpdate = replaceUnhealthy === 'NextUpdate'
  const unhealthyBecause = reasonIn(value)
  state.dispatch({ kind: 'marked-unhealthy', keys: keysAtPathsOf(state, instances), waitsForUpdate })
  for (const instance of instances) {
    state.amend(instance, { unhealthyBecause })
    state.addEvent(instance, 'CHECK_FAILED', unhealthyBecause ?? 'marked unhealthy', true)
  }
  const { record } = state
  const soon = !waitsForUpdate && (isConverged(record) || operationOf(record) || resumesForUnhealthy(record))
  const when = soon ? '' : ' at the next retry or new revision'
  return accepted(`Marked ${instances.map(({ path }) => path).join(', ')} for replacement${when}`)
}

export function markHealthy(state: State, value: string): Reply {
  const instances = instancesNamed(state, value)
  if (!Array.isArray(instances)) return instances
  const unhealthy = instances.filter(({ key, status }) => state.record.unhealthy.includes(key) || status === 'FAILED')
  if (unhealthy.length === 0) return ignored('It is neither marked nor failed')
  const replacing = unhealthyIn(operationOf(state.record))
  const busy = unhealthy.find(({ path }) => state.at(path).some(({ key }) => replacing.includes(key)))
  if (busy) return refused(`${busy.path} is being replaced already; cancel or roll back first`)
  const absent = unhealthy.find(({ id }) => id === '')
  if (absent) return refused(`${absent.path} was never created, so there is nothing to accept`)
  state.dispatch({ kind: 'marked-healthy', keys: keysAtPathsOf(state, unhealthy) })
  for (const instance of unhealthy) {
    if (instance.status === 'FAILED' && instance.kind !== 'composite') {
      advancePhase(instance, 'completed')
      state.touch(
        Object.assign(instance, { failed: undefined, action: 'CHECK', status: 'COMPLETE', reason: 'marked healthy' }),
      )
    }
    state.addEvent(instance, 'CHECK_COMPLETE', reasonIn(value) ?? 'marked healthy', true)
  }
  return accepted(`Marked ${unhealthy.map(({ path }) => path).join(', ')} healthy`)
}

export function clearHook({ state, notifier }: StackContext, value: string): Reply {
  const waiting = operationOf(state.record)?.waiting ?? []
  const paths = pathsIn(state, value)
  const idle = paths.find((path) => !waiting.some((each) => each.path === path))
  if (idle !== undefined) return refused(`"${idle}" is not waiting at a hook`)
  const hooks = waiting.filter(({ path }) => paths.includes(path))
  state.dispatch({ kind: 'hooks-cleared', hooks })
  for (const { path, hook } of hooks)
    state.addEvent(path, 'HOOK_CLEARED', `its ${hook} hook is cleared`, false, false, hook)
  notifier.notify()
  return accepted(`Cleared ${hooks.map(({ path, hook }) => `${hook} of ${path}`).join(', ')}`)
}
