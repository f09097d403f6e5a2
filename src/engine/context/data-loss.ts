import { isReady } from '../machine/instance-phase.ts'
import { type Instance, isInCloud } from '../machine/instance.ts'
import type { Grant } from '../machine/operation.ts'
import { Unplanned } from '../model/failure.ts'
import { resourceData } from '../state/resource-data.ts'
import type { State } from '../state/state.ts'
import type { StackContext } from './stack-context.ts'

type Stack = Pick<StackContext, 'state' | 'catalogue' | 'signalUrl'>

export function holdsData({ catalogue }: Stack, instance: Instance): boolean {
  const type = catalogue.types.get(instance.type)
  return type?.kind === 'object' && type.holdsData === true && instance.ownership !== 'external'
}

/** Deleting it loses data: its own, or that of objects which the cloud deletes with it. */
export function takesData(stack: Stack, instance: Instance): boolean {
  const type = stack.catalogue.types.get(instance.type)
  if (type?.kind !== 'object' || instance.ownership === 'external') return false
  return type.holdsData === true || Boolean(type.deletesAlong?.(resourceData(stack, instance, type.properties)).length)
}

/** Whether deleting the whole stack could lose data. */
export function stackHoldsData(stack: Stack): boolean {
  const { state } = stack
  if (state.record.snapshots.some(({ parts }) => parts.length > 0)) return true
  return state.all().some((instance) => isInCloud(instance) && takesData(stack, instance))
}

/** People may have put data into it: a revision that has it has completed, or it was there before the stack had it. */
export function isInService(state: State, instance: Instance): boolean {
  return isReady(instance) && (state.isEstablished(instance) || instance.ownership === 'adopted')
}

/** Call before a step that loses the instance's data. Throws unless the operation may. */
export function requireLossAllowed(state: State, { allowedLosses }: Grant, instance: Instance): void {
  if (!allowedLosses || allowedLosses.includes(instance.key) || !isInService(state, instance)) return
  throw new Unplanned(`data of ${instance.id} would be lost, which nobody has approved`)
}
