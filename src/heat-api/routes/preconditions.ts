import { specSchema } from '../../api/spec.ts'
import type { ObjectName } from '../../kube/objects.ts'
import type { Caller } from '../identity/caller.ts'
import { actionInProgress } from '../protocol/errors.ts'
import { splitStatus } from '../protocol/query.ts'
import type { LiveStack } from '../stacks/summary.ts'
import type { Call } from './route.ts'

/** Throws ApiError while an action is in progress, other than one of those that this command may take over from. */
export function requireIdle({ name, status, metadata }: LiveStack, ...supersedes: string[]): void {
  const { action, progress } = splitStatus(status)
  if (metadata.deletionTimestamp || (progress === 'IN_PROGRESS' && !supersedes.includes(action)))
    throw actionInProgress(name, action)
}

function credentialOf({ object }: LiveStack): ObjectName {
  return { namespace: object.metadata.namespace, name: specSchema.parse(object.spec).cloud?.secretRef.name ?? 'none' }
}

/**
 * Input runs with the roles of whoever gave it. Gives the caller if the stack needs their credential for that. An
 * administrator who crosses projects has none for this one.
 */
export async function credentialForInput({ caller, services }: Call, stack: LiveStack): Promise<Caller | undefined> {
  const keeps = caller.projectId !== stack.projectId || (await services.credentials.suits(caller, credentialOf(stack)))
  return keeps ? undefined : caller
}

/** Gives the caller if the stack's credential no longer works, as when its user has left, and theirs can take its place. */
export async function credentialIfBroken({ caller, services }: Call, stack: LiveStack): Promise<Caller | undefined> {
  const keeps =
    caller.projectId !== stack.projectId ||
    caller.isDelegated ||
    (await services.credentials.works(credentialOf(stack)))
  return keeps ? undefined : caller
}
