import type { Context } from '../../engine/resource-type.ts'
import { integer, type Properties, type Property, reference } from '../../engine/schema.ts'
import type { JsonObject } from '../../hot/plain.ts'
import { objectIn } from '../../openstack/fields.ts'
import type { Cloud } from '../cloud.ts'
import { objectType } from '../define.ts'
import { differingFields } from '../rest/comparison.ts'
import { requestBody } from '../rest/request-body.ts'
import { shown } from '../rest/rest-resource.ts'
import { octavia } from './turns.ts'

function limit(things: string): Property<number | undefined> {
  return integer(`The most ${things}; -1 for no limit.`).range({ min: -1 }).updatable()
}

const limits = {
  loadbalancer: limit('load balancers'),
  listener: limit('listeners'),
  pool: limit('pools'),
  member: limit('pool members'),
  healthmonitor: limit('health monitors'),
}
const properties = { project: reference('keystone.project', 'The project to limit.').required(), ...limits }

type Quota = Context<Cloud, typeof properties>

async function current(context: Quota): Promise<JsonObject> {
  const live = objectIn((await octavia(context).get(['lbaas', 'quotas', context.id])).quota)
  // Octavia answers in the older spellings.
  return {
    ...live,
    loadbalancer: live.loadbalancer ?? live.load_balancer,
    healthmonitor: live.healthmonitor ?? live.health_monitor,
  }
}

/** A null limit goes back to the cloud's default. */
async function set(context: Quota, before?: Properties<typeof properties>): Promise<string> {
  const dropped = Object.keys(requestBody(limits, before ?? {})).map((name) => [name, null] as const)
  const quota = { ...Object.fromEntries(dropped), ...requestBody(limits, context.properties) }
  await octavia(context).put(['lbaas', 'quotas', context.properties.project], { quota })
  return context.properties.project
}

export const quota = objectType({
  name: 'OS::Octavia::Quota',
  summary: "A project's load balancing limits, which return to the defaults when it is deleted. For administrators.",
  properties,
  attributes: {},
  validate: (_, terms) =>
    Object.keys(limits).some((name) => terms.has(name))
      ? []
      : [{ message: `Give at least one of ${Object.keys(limits).join(', ')}.` }],
  claims: ({ project }) => [{ key: `octavia-quota:${project}` }],
  create: (context) => set(context),
  update: (context, { before }) => set(context, before),
  async delete(context) {
    await octavia(context).delete(['lbaas', 'quotas', context.id])
  },
  read: async (context) => shown(await current(context)),
  async inspect(context) {
    const changed = differingFields(requestBody(limits, context.properties), await current(context))
    return changed.length > 0 ? { kind: 'changed', properties: changed } : { kind: 'ok' }
  },
})
