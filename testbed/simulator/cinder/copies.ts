import { z } from 'zod'
import { accepted, type Actor, type ApiCall, ok, parse, refuse, type Routes } from '../service.ts'
import { listRoutes } from './listing.ts'
import { type Copy } from '../tables/cinder.ts'
import { discard, occupy, requireStatus, requireStored, requireVolume } from './rows.ts'
import { createVolume, labels, newStored, restoreMetadata } from './volumes.ts'

const creatable = labels.extend({
  volume_id: z.string(),
  force: z.boolean().optional(),
  incremental: z.boolean().optional(),
})

export function createCopy(actor: Actor, kind: 'snapshots' | 'backups', given: z.infer<typeof creatable>): Copy {
  const volume = requireVolume(actor, given.volume_id)
  requireStatus(volume, 'Volume', 'available', ...(given.force ? ['in-use'] : []))
  const stored = newStored(actor, kind === 'backups' ? { ...given, metadata: volume.metadata } : given, volume.size)
  const { id: volume_id, imageId, name, description } = volume
  const earlier = given.incremental ? actor.simulation.cinder.backups.where('project_id', volume.project_id) : undefined
  const parent =
    earlier &&
    (earlier.findLast((each) => each.volume_id === volume_id)?.id ??
      refuse(400, 'No backups available to do an incremental backup.'))
  const copy = actor.simulation.cinder[kind].add({
    ...stored,
    volume_id,
    imageId,
    parent,
    labels: { name, description },
  })
  if (kind === 'backups') occupy(actor, volume, 'backing-up')
  occupy(actor, copy, 'creating')
  return copy
}

function hasDependents({ simulation }: Actor, { id, project_id }: Copy): boolean {
  return simulation.cinder.backups.where('project_id', project_id).some(({ parent }) => parent === id)
}

function show(call: ApiCall, row: Copy): object {
  const { imageId: _, project_id: __, labels: ___, parent, ...copy } = row
  if (!call.simulation.cinder.backups.get(row.id)) return copy
  return { ...copy, is_incremental: parent !== undefined, has_dependent_backups: hasDependents(call, row) }
}

function routes(item: 'snapshot' | 'backup', title: string): Routes {
  const kind = `${item}s` as const
  const require = (call: ApiCall, id: string): Copy => requireStored(call, call.simulation.cinder[kind], title, id)
  const own = ({ simulation, who }: ApiCall): Copy[] => simulation.cinder[kind].where('project_id', who.projectId)
  return {
    ...listRoutes(kind, own, ['name', 'status', 'volume_id'], show),
    [`POST ${kind}`](call: ApiCall) {
      const given = parse(creatable, parse(z.record(z.string(), z.unknown()), call.body)[item])
      // From 3.66 on, a snapshot of an attached volume needs no force.
      const force = given.force ?? (item === 'snapshot' && call.minor >= 66)
      return accepted({ [item]: show(call, createCopy(call, kind, { ...given, force })) })
    },
    [`GET ${kind}/:`]: (call, id) => ok({ [item]: show(call, require(call, id)) }),
    [`DELETE ${kind}/:`](call: ApiCall, id: string) {
      const copy = require(call, id)
      requireStatus(copy, title, 'available', 'error')
      if (hasDependents(call, copy)) refuse(400, 'Invalid backup: Incremental backups exist for this backup.')
      discard(call, call.simulation.cinder[kind], copy)
      return accepted()
    },
  }
}

export const copyRoutes: Routes = {
  ...routes('snapshot', 'Snapshot'),
  ...routes('backup', 'Backup'),
  'POST backups/:/restore'(call, id) {
    const backup = requireStored(call, call.simulation.cinder.backups, 'Backup', id)
    const { volume_id } = parse(
      z.object({ restore: z.object({ volume_id: z.string().optional() }) }),
      call.body,
    ).restore
    requireStatus(backup, 'Backup', 'available')
    if (volume_id === undefined) {
      const made = createVolume(call, { name: `restore_backup_${id}`, backup_id: id })
      return accepted({ restore: { backup_id: id, volume_id: made.id, volume_name: made.name } })
    }
    const volume = requireVolume(call, volume_id)
    requireStatus(volume, 'Volume', 'available')
    if (volume.size < backup.size) {
      refuse(400, `Invalid volume: volume size ${volume.size} is too small to restore backup of size ${backup.size}.`)
    }
    occupy(call, backup, 'restoring')
    occupy(call, volume, 'restoring-backup', () => restoreMetadata(volume, backup))
    return accepted({ restore: { backup_id: id, volume_id, volume_name: volume.name } })
  },
}
