import { Failure } from '../../../engine/model/failure.ts'
import type { ResourceContext } from '../../../engine/resource/context.ts'
import { reference, string } from '../../../engine/resource/schema.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import { objectIn, objectsIn } from '../../../openstack/http/fields.ts'
import type { Cloud } from '../../cloud/cloud.ts'
import { objectType } from '../../common/define.ts'
import {
  describeStale,
  detach,
  isStale,
  repoint,
  pointAt,
  pointsAt,
  reconnecting,
  RELEASED,
  targetExclusives,
} from './target.ts'
import { templateView } from '../../common/shown.ts'
import { idOf, textOf } from '../../common/response.ts'
import { readData, saveData } from '../../common/resource-data.ts'
import { neutron } from '../../clients/neutron/api.ts'
import { networkOf, routesFrom } from '../../clients/neutron/topology.ts'
import { healthFrom } from '../../common/health.ts'

const schema = {
  floatingip_id: string('The id of the floating IP.').required().updatable(),
  port_id: reference('neutron.port', 'The port to point it at.').required().updatable(),
  fixed_ip_address: string("Which of the port's addresses, if it has several.").custom('ip_addr').updatable(),
}
type AssociationContext = ResourceContext<Cloud, typeof schema>
type Pair = { readonly floatingip_id: string; readonly port_id: string }

/** The pairs that unfinished updates may have joined. */
const ATTEMPTED = 'attempted'

function attempted(context: AssociationContext): Pair[] {
  const pairs = objectsIn(readData(context, ATTEMPTED))
  return pairs.map((pair) => ({ floatingip_id: textOf(pair.floatingip_id), port_id: textOf(pair.port_id) }))
}

async function floatingIpOf(context: AssociationContext): Promise<JsonObject> {
  return objectIn((await neutron(context).get(['floatingips', context.properties.floatingip_id])).floatingip)
}

/** The floating IP, if it points at the port. */
async function readIfAssociated(context: AssociationContext): Promise<JsonObject | undefined> {
  const live = await neutron(context).read('floatingips', context.properties.floatingip_id)
  return live?.port_id === context.properties.port_id ? live : undefined
}

/** Neutron would silently take the address away from its present port. The stack's own is the stack's to move. */
function requireFree(context: AssociationContext, floatingIp: JsonObject): void {
  const port = textOf(floatingIp.port_id)
  if (port === '' || (context.peer(idOf(floatingIp)) && (context.peer(port) || port === context.properties.port_id)))
    return
  throw new Failure('InUse', `Floating IP ${textOf(floatingIp.floating_ip_address)} already points at port ${port}.`, {
    property: 'floatingip_id',
    hint: 'Disassociate it first, or use another floating IP.',
    blockedBy: [{ type: 'port', id: port }],
  })
}

async function disassociate(context: AssociationContext, pairs: readonly Pair[]): Promise<void> {
  for (const pair of pairs) await detach(context, pair.floatingip_id, pair.port_id)
}

export const floatingIpAssociation = objectType({
  name: 'OS::Neutron::FloatingIPAssociation',
  summary: 'Points an existing floating IP at a port.',
  link: true,
  holdsData: false,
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
    return textOf(readData(context, 'id'))
  },
  find: async (context) => ((await readIfAssociated(context)) ? [textOf(readData(context, 'id'))] : []),
  recover: async (context) => ((await readIfAssociated(context)) ? context.random.uuid() : undefined),

  async update(context, { before, after: { floatingip_id, port_id } }) {
    const live = await floatingIpOf(context)
    const earlier = [before, ...attempted(context)]
    if (!earlier.some((pair) => pair.floatingip_id === floatingip_id)) requireFree(context, live)
    await saveData(context, ATTEMPTED, [...attempted(context), { floatingip_id, port_id }])
    await disassociate(
      context,
      earlier.filter((pair) => pair.floatingip_id !== floatingip_id),
    )
    await repoint(context, live, context.properties)
    await saveData(context, ATTEMPTED, undefined)
  },

  /** Once released, the same pair may be a successor's. */
  async delete(context) {
    if (!readData(context, RELEASED)) await disassociate(context, [context.properties, ...attempted(context)])
  },

  read: async (context) => templateView(await readIfAssociated(context)),
  async check(context) {
    const live = await neutron(context).read('floatingips', context.properties.floatingip_id)
    if (!live?.port_id) return { kind: 'missing' }
    const { port_id: port, fixed_ip_address: address } = live
    if (pointsAt(live, context.properties))
      return healthFrom({ port_id: (await isStale(context, live)) && { actual: describeStale(live) } })
    return healthFrom(
      port === context.properties.port_id ? { fixed_ip_address: { actual: address } } : { port_id: { actual: port } },
    )
  },

  exclusives: (properties) => [
    { key: `floating-ip:${properties.floatingip_id}`, releasable: true },
    ...targetExclusives(properties),
  ],
  async release(context) {
    if (readData(context, RELEASED)) return
    await disassociate(context, [context.properties, ...attempted(context)])
    await saveData(context, RELEASED, true)
  },
  async reclaim(context) {
    await saveData(context, RELEASED, undefined)
    const live = await neutron(context).read('floatingips', context.properties.floatingip_id)
    if (live) await pointAt(context, live, context.properties)
  },
})
