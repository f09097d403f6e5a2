import type { Readiness } from '../../engine/model/stack-status.ts'
import { STACK_FINALIZER } from '../../api/names.ts'
import type { KubeObject } from '../../kube/objects.ts'

/** Stacks that have been started come first, so that a new one never takes the place of one with resources. */
function rankOf({ metadata: { finalizers, creationTimestamp, name } }: KubeObject): string {
  return `${finalizers?.includes(STACK_FINALIZER) ? 0 : 1} ${creationTimestamp} ${name}`
}

/** Why a stack is not run, if its namespace has too many. `all` are that namespace's. A deletion is always run. */
export function overCap(stack: KubeObject, all: readonly KubeObject[], cap: number): Readiness | undefined {
  if (all.length <= cap || stack.metadata.deletionTimestamp) return undefined
  const rank = rankOf(stack)
  if (all.filter((other) => rankOf(other) < rank).length < cap) return undefined
  const message =
    `This namespace already has ${cap} stacks, which is the most that the operator runs for one ` +
    '(--max-stacks-per-namespace). Delete one, or use another namespace.'
  return { kind: 'stalled', reason: 'Invalid', message }
}
