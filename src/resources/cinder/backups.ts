import { z } from 'zod'
import { Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import {
  heldVolumeFailure,
  isBroken,
  isBusy,
  listFiltered,
  readVolume,
  waitForIdleVolume,
  cinder,
  volumeFailure,
} from '../clients/cinder.ts'

const backupShape = z.object({
  id: z.string(),
  name: z.string().nullish(),
  status: z.string(),
  fail_reason: z.string().nullish(),
  volume_id: z.string().nullish(),
  created_at: z.string().default(''),
  is_incremental: z.boolean().nullish(),
  has_dependent_backups: z.boolean().nullish(),
})
type Backup = z.infer<typeof backupShape>

function backupName(token: string): string {
  return `heatstack-${token}`
}

function backupFailure(backup: Backup): Failure {
  return new Failure(
    'Rejected',
    `Backup ${backup.id} failed: ${backup.fail_reason ?? `its status is ${backup.status}`}`,
  )
}

export async function findBackups(context: ResourceContext<Cloud>, token: string): Promise<Backup[]> {
  const name = backupName(token)
  const listed = await listFiltered(context, 'backups', { query: { name } })
  return z
    .array(backupShape)
    .parse(listed)
    .filter((backup) => backup.name === name)
}

/** Waits until Cinder has nothing under way for the backup. Undefined if it is gone. */
async function waitForIdleBackup(context: ResourceContext<Cloud>, id: string): Promise<Backup | undefined> {
  const { backup } = await poll(context, `backup ${id}`, async () => {
    const now = backupShape.optional().parse(await cinder(context).read('backups', id))
    return !['creating', 'restoring', 'deleting'].includes(now?.status ?? '') && { backup: now }
  })
  return backup
}

export async function waitForAvailableBackup(context: ResourceContext<Cloud>, id: string): Promise<void> {
  const backup = await waitForIdleBackup(context, id)
  if (!backup) throw new Failure('Rejected', `Backup ${id} does not exist`)
  if (backup.status !== 'available') throw backupFailure(backup)
}

async function requestBackup(context: ResourceContext<Cloud>, token: string): Promise<string> {
  const backup = { volume_id: context.id, name: backupName(token), description: context.physicalName, force: true }
  const idle = await waitForIdleVolume(context, context.id)
  if (idle.status === 'reserved') throw await heldVolumeFailure(context, idle, 'cannot be backed up')
  try {
    return z.object({ id: z.string() }).parse((await cinder(context).post(['backups'], { backup }))['backup']).id
  } catch (error) {
    const volume = hasStatus(error, 400) ? await readVolume(context, context.id) : undefined
    if (volume && isBusy(volume)) return requestBackup(context, token)
    throw error
  }
}

export async function takeBackup(context: ResourceContext<Cloud>, token: string): Promise<void> {
  const found = await findBackups(context, token)
  const usable = found.find((backup) => !backup.status.startsWith('error'))
  if (!usable && found.length > 0) await removeBackups(context, token)
  await waitForAvailableBackup(context, usable?.id ?? (await requestBackup(context, token)))
  await waitForIdleVolume(context, context.id)
}

/** Overwrites this volume, which must be detached. Its metadata becomes that of the backup. */
export async function restoreBackup(context: ResourceContext<Cloud>, id: string): Promise<void> {
  await waitForAvailableBackup(context, id)
  await cinder(context).post(['backups', id, 'restore'], { restore: { volume_id: context.id } })
  const volume = await waitForIdleVolume(context, context.id, `be restored from backup ${id}`)
  if (isBroken(volume)) throw await volumeFailure(context, volume, `be restored from backup ${id}`)
}

/** Cinder does not show a backup's parent. An incremental backup builds on the newest earlier one of its volume. */
async function dependentsFailure(context: ResourceContext<Cloud>, backup: Backup): Promise<Failure> {
  const listed = await listFiltered(context, 'backups', { query: { volume_id: backup.volume_id ?? undefined } })
  const later = z
    .array(backupShape)
    .parse(listed)
    .filter((each) => each.volume_id === backup.volume_id && each.created_at > backup.created_at)
    .toSorted((a, b) => a.created_at.localeCompare(b.created_at))
  const nextFull = later.findIndex((each) => !each.is_incremental && each.status === 'available')
  const dependents = later.slice(0, nextFull < 0 ? undefined : nextFull).filter((each) => each.is_incremental)
  return new Failure('InUse', `Backup ${backup.id} has incremental backups that build on it`, {
    blockedBy: dependents.map(({ id }) => ({ type: 'backup', id })),
    hint: 'Delete them, the newest first.',
  })
}

export async function removeBackups(context: ResourceContext<Cloud>, token: string): Promise<void> {
  for (const { id } of await findBackups(context, token)) {
    const backup = await waitForIdleBackup(context, id)
    if (!backup) continue
    if (backup.has_dependent_backups) throw await dependentsFailure(context, backup)
    await cinder(context).delete(['backups', id])
    const left = await waitForIdleBackup(context, id)
    if (left) throw backupFailure(left)
  }
}
