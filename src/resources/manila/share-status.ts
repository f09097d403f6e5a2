import { Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import { deadline } from '../clients/deadline.ts'
import type { HookContext } from '../common/hook-context.ts'
import { textOf } from '../common/response.ts'
import { manila } from './client.ts'

export const BUILDING = ['creating', 'creating_from_snapshot']

/** Statuses that end by themselves, and in which Manila neither deletes a share nor changes who may mount it. */
const TRANSIENT = new Set([
  ...BUILDING,
  'ensuring',
  'extending',
  'shrinking',
  'reverting',
  'replication_change',
  'backup_creating',
  'backup_restoring',
])
/** A share is `ensuring` while its back end restarts, and stays so if that fails. */
const MAX_ENSURING_MILLIS = 900_000
/** Manila deletes a share in the first three. A transfer is the project's own, and is named as a blocker. */
const NEEDS_NO_ADMINISTRATOR = new Set(['available', 'error', 'inactive', 'awaiting_transfer', 'deleting'])

/** Empty if the share is gone. */
export async function shareStatus(context: HookContext): Promise<string> {
  return textOf((await manila(context).read('shares', context.id))?.status)
}

/** Gives the status that the share comes to rest in. */
export function waitForIdleShare(context: HookContext): Promise<string> {
  const isOverdue = deadline(context, MAX_ENSURING_MILLIS)
  return poll(context, `share ${context.id} to finish its current task`, async () => {
    const status = await shareStatus(context)
    return (!TRANSIENT.has(status) || (status === 'ensuring' && isOverdue())) && status
  })
}

/** Manila answers 403 both for a share that is in use and for one in the wrong status. */
export async function waitUntilDeletable(context: HookContext): Promise<void> {
  const status = await waitForIdleShare(context)
  if (status === '' || NEEDS_NO_ADMINISTRATOR.has(status)) return
  throw new Failure('Rejected', `Manila does not delete share ${context.id} while its status is ${status}.`, {
    hint: "The cloud's operator must finish the share's migration, or reset its status.",
  })
}
