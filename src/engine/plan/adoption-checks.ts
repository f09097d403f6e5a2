import { didYouMean } from '../../hot/core/suggest.ts'
import type { JobContext } from '../context/job-context.ts'
import { objectTypeOf } from '../context/stack-context.ts'
import { isReady } from '../machine/instance-phase.ts'
import type { InputSpec } from '../machine/operation.ts'
import { Failure } from '../model/failure.ts'
import { isWithin } from '../model/path.ts'
import type { PlanResult } from './plan.ts'

/** A misspelt path would otherwise generate a new password in place of the one in use. */
export function checkAdoptData({ adoptData }: InputSpec, { paths, open }: PlanResult): void {
  const [stray] = adoptData.find(([path]) => !paths.has(path) && !open.some((within) => isWithin(path, within))) ?? []
  if (stray === undefined) return
  const message = `spec.adopt.valuesFrom names "${stray}", but the template has no resource there.`
  throw new Failure('Template', message + didYouMean(stray, [...paths]), { hint: 'Correct its Secret.' })
}

/** With two paths for one object, deleting either would take it from the other, whatever that one's policy. */
export function checkSinglePath(context: JobContext, { takeovers, paths, changes }: PlanResult): void {
  const vacated = new Set(
    changes.flatMap(({ path, action }) => (action === 'Replace' || action === 'Adopt' ? path : [])),
  )
  const byId = Map.groupBy(takeovers, ({ id }) => id)
  for (const { path, id, type } of takeovers) {
    const staying = context.state
      .withId(id)
      .filter((each) => each.ownership !== 'external' && paths.has(each.path) && !vacated.has(each.path))
    const other = [...staying, ...(byId.get(id) ?? [])].find((each) => each.path !== path && each.type === type)
    if (!other || id === '' || objectTypeOf(context, { type }).link) continue
    throw new Failure('Template', `"${path}" would adopt ${id}, which this stack also has as "${other.path}"`, {
      hint: 'An object has one path. To rename the resource, take its old name out of the template.',
    })
  }
}

/** A misspelt path would otherwise create a second object beside the one that was meant. */
export function checkAdoption({ state }: JobContext, { adopt }: InputSpec, { changes, open }: PlanResult): void {
  const adopting = new Set(changes.filter(({ action }) => action === 'Adopt').map(({ path }) => path))
  for (const [path, id] of adopt) {
    const held = state.at(path).filter(isReady)
    if (
      adopting.has(path) ||
      held.some((instance) => instance.id === id) ||
      open.some((within) => isWithin(path, within))
    )
      continue
    const near = didYouMean(
      path,
      changes.map((change) => change.path).filter((other) => other !== path),
    )
    const cause =
      held.length > 0 ? 'the stack has an object there already.' : `the template has no cloud resource there.${near}`
    throw new Failure('Template', `spec.adopt names "${path}", but ${cause}`, { hint: 'Correct spec.adopt.' })
  }
}
