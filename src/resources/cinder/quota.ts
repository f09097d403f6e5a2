import { Failure } from '../../engine/model/failure.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import { limit, quotaResource } from '../rest/quota.ts'
import { cinder } from '../clients/cinder.ts'

export const quota = quotaResource('OS::Cinder::Quota', {
  summary: "Limits on a project's volumes. For administrators.",
  service: 'volume',
  collection: 'os-quota-sets',
  item: 'quota_set',
  defaults: (project) => ['os-quota-sets', project, 'defaults'],
  limits: {
    volumes: limit('volumes'),
    snapshots: limit('snapshots'),
    gigabytes: limit('GiB in volumes and snapshots'),
    backups: limit('backups'),
    backup_gigabytes: limit('GiB in backups'),
  },

  /** Cinder itself takes a limit below what the project uses. */
  async check(context, project, limits) {
    const { quota_set: usage } = await cinder(context).get(['os-quota-sets', project], { query: { usage: true } })
    for (const [property, value] of Object.entries(limits)) {
      const used = Number(objectIn(objectIn(usage)[property]).in_use)
      if (typeof value !== 'number' || value === -1 || !(value < used)) continue
      throw new Failure('Rejected', `"${property}" cannot be ${value}: the project uses ${used}.`, { property })
    }
  },
})
