import { Failure } from '../../../engine/model/failure.ts'
import type { ResourceContext } from '../../../engine/resource/resource-type.ts'
import { reference, string } from '../../../engine/resource/schema.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import { objectIn, objectsIn } from '../../../openstack/http/fields.ts'
import type { Cloud } from '../../cloud/cloud.ts'
import { objectType } from '../../common/define.ts'
import { detach, isStale, pointAfresh, pointAt, pointsAt, reconnecting, RELEASED, targetClaims } from './target.ts'
import { shown } from '../../common/shown.ts'
import { idOf, textOf } from '../../common/response.ts'
import { note, saveNote } from '../../common/resource-data.ts'
import { neutron } from '../../clients/neutron/api.ts'
import { networkOf, routesFrom } from '../../clients/neutron/topology.ts'

const schema = {
  floatingip_id: string('The id of the floating IP.').required().updatable(),
  port_id: reference('neutron.port', 'The port to point it at.').required().updatable(),
  fixed_ip_address: string("Which of the port's addresses, if it has several.").custom('ip_addr').updatable(),
}
type Association = ResourceContext<Cloud, typeof schema>
type Pair = { readonly floatingip_id: string; readonly port_id: string }

/** The pairs that unfinished updates may have joined. */
const ATTEMPTED = 'attempted'

function attempted(context: Association): Pair[] {
  const pairs = objectsIn(note(context, ATTEMPTED))
  return pairs.map((pair) => ({ floatingip_id: textOf(pair.floatingip_id), port_id: textOf(pair.port_id) }))
}

async function floatingIpOf(context: Association): Promise<JsonObject> {
  return objectIn((await neutron(context).get(['floatingips', context.properties.floatingip_id])).floatingip)
}

/** The floating IP, if it points at the port. */
async function joined(context: Association): Promise<JsonObject | undefined> {
  const live = await neutron(context).read('floatingips', context.properties.floatingip_id)
  return live?.port_id === context.properties.port_id ? live : undefined
}

/** Neutron would silently take the address away from its present port. The stack's own is the stack's to move. */
function requireFree(context: Association, floatingIp: JsonObject): void {
  const port = textOf(floatingIp.port_id)
  if (port === '' || (context.peer(idOf(floatingIp)) && (context.peer(port) || port === context.properties.port_id)))
    return
  throw new Failure('InUse', `Floating IP ${textOf(floatingIp.floating_ip_address)} already points at port ${port}.`, {
    property: 'floatingip_id',
    hint: 'Disassociate it first, or use another floating IP.',
    blockedBy: [{ type: 'port', id: port }],
  })
}

async function separate(context: Association, pairs: readonly Pair[]): Promise<void> {
  for (const pair of pairs) await detach(context, pair.floatingip_id, pair.port_id)
}

export const floatingIpAssociation = objectType({
  name: 'OS::Neutron::FloatingIPAssociation',
  summary: 'Points an existing floating IP at a port.',
  link: true,
  properties: schema,
  attributes: {},
  implicitDependencies: (self, siblings) => routesFrom(networkOf(self.properties.get('port_id'), siblings), siblings),
  classify: reconnecting('port_id'),

  async prepare(context) {
    requireFree(context, await floatingIpOf(context))
    return { id: context.random.uuid() }
  },
  async create(context) {
    await pointAt(context, await floatingIpOf(context), context.properties)
    return textOf(note(context, 'id'))
  },
  find: async (context) => ((await joined(context)) ? [textOf(note(context, 'id'))] : []),
  recover: async (context) => ((await joined(context)) ? context.random.uuid() : undefined),

  async update(context, { before, after: { floatingip_id, port_id } }) {
    const live = await floatingIpOf(context)
    const earlier = [before, ...attempted(context)]
    if (!earlier.some((pair) => pair.floatingip_id === floatingip_id)) requireFree(context, live)
    await saveNote(context, ATTEMPTED, [...attempted(context), { floatingip_id, port_id }])
    await separate(
      context,
      earlier.filter((pair) => pair.floatingip_id !== floatingip_id),
    )
    await pointAfresh(context, live, context.properties)
    await saveNote(context, ATTEMPTED, undefined)
  },

  /** Once released, the same pair may be a successor's. */
  async delete(context) {
    if (!note(context, RELEASED)) await separate(context, [context.properties, ...attempted(context)])
  },

  read: async (context) => shown(await joined(context)),
  async check(context) {
    const live = await neutron(context).read('floatingips', context.properties.floatingip_id)
    if (!live?.port_id) return { kind: 'missing' }
    if (pointsAt(live, context.properties))
      return (await isStale(context, live)) ? { kind: 'changed', properties: ['port_id'] } : { kind: 'ok' }
    return {
      kind: 'changed',
      properties: [live.port_id === context.properties.port_id ? 'fixed_ip_address' : 'port_id'],
    }
  },

  exclusives: (properties) => [
    { key: `floating-ip:${properties.floatingip_id}`, releasable: true },
    ...targetClaims(properties),
  ],
  async release(context) {
    if (note(context, RELEASED)) return
    await separate(context, [context.properties, ...attempted(context)])
    await saveNote(context, RELEASED, true)
  },
  async reclaim(context) {
    await saveNote(context, RELEASED, undefined)
    const live = await neutron(context).read('floatingips', context.properties.floatingip_id)
    if (live) await pointAt(context, live, context.properties)
  },
})
