import { Failure } from '../../engine/model/failure.ts'
import { poll } from '../../engine/resource/poll.ts'
import type { Sibling, Siblings } from '../../engine/resource/resource-type.ts'
import { reference, string } from '../../engine/resource/schema.ts'
import { isDict, isList, type Term } from '../../hot/value/value.ts'
import { neutron } from '../clients/neutron/api.ts'
import { name } from '../clients/neutron/properties.ts'
import { mayBeSame } from '../clients/neutron/topology.ts'
import type { HookContext } from '../common/hook-context.ts'
import { KeyedLock } from '../common/keyed-lock.ts'
import { type DeleteBlocker, deleteWhenUnused } from '../rest/delete.ts'
import { description } from './common/common-properties.ts'
import { neutronResource } from './common/neutron-resource.ts'
import {
  failIfAgentIsSilent,
  isDeleting,
  pluginCascadeBlockers,
  type PluginCollection,
} from './common/plugin-objects.ts'

const SERVICES = { extension: 'taas', collection: 'taas/tap_services', item: 'tap_service' }
const FLOWS = { extension: 'taas', collection: 'taas/tap_flows', item: 'tap_flow' }
const AGENT_DELETE_MILLIS = 60_000

/** The servers that put a port on a host. */
function usersOfPort(port: Term | undefined, siblings: Siblings): Sibling[] {
  const hasPort = (networks: Term | undefined): boolean =>
    isList(networks) && networks.some((entry) => isDict(entry) && mayBeSame(entry.get('port'), port, siblings))
  return siblings.ofType('OS::Nova::Server').filter(({ properties }) => hasPort(properties.get('networks')))
}

/** Only the agent on the port's host sets a tap up, and Neutron does not ask again when the port is bound later. */
async function failIfUnbound(context: HookContext, id: string, waitedMillis: number): Promise<void> {
  const port = await neutron(context).read('ports', id)
  if (port?.device_id || port?.['binding:host_id']) return failIfAgentIsSilent(context, 'TaaS', waitedMillis)
  throw new Failure('Template', `Port ${id} is on no host, so no agent can set up its tap.`, {
    hint: 'Give the port to a server first, and name that server in depends_on.',
  })
}

/** Neutron deletes a port's taps with it. */
export async function foreignTaps(context: HookContext): Promise<DeleteBlocker[]> {
  const taps = await Promise.all([
    pluginCascadeBlockers(context, SERVICES, { port_id: context.id }),
    pluginCascadeBlockers(context, FLOWS, { source_port: context.id }),
  ])
  return taps.flat()
}

/**
 * An active tap stays in PENDING_DELETE until its agent answers, which none does if the port has left its host. A second
 * request removes it without the agent.
 */
async function deleteTap(context: HookContext, { collection, item }: PluginCollection): Promise<void> {
  const api = neutron(context)
  const what = `${item.replace('_', ' ')} ${context.id}`
  const request = (): Promise<boolean> => api.delete([...collection.split('/'), context.id])
  const live = await api.read(collection, context.id)
  if (!live) return
  if (!isDeleting(live)) {
    await deleteWhenUnused(context, {
      what,
      request,
      // Neutron deletes a service's flows with it.
      cascadeBlockers: async () =>
        item === SERVICES.item ? pluginCascadeBlockers(context, FLOWS, { tap_service_id: context.id }) : [],
    })
  }
  const asked = context.clock.now()
  await poll(context, `${what} to be deleted`, async () => {
    if (context.clock.now() - asked >= AGENT_DELETE_MILLIS) await request()
    return !(await api.read(collection, context.id))
  })
}

const locks = new KeyedLock()

/**
 * Neutron gives the same VLAN to two tap services that are created at once, in any projects. The one that loses it can be
 * neither used nor deleted.
 */
async function oneAtATime<T>(context: HookContext, request: () => Promise<T>): Promise<T> {
  const release = await locks.acquire(context.cloud.authURL, context.forceSignal)
  return request().finally(release)
}

const tap = {
  attributes: {},
  holdsData: false,
  statuses: { busy: ['DOWN'], failed: ['ERROR'] },
  isDeleting,
  implicitDependencies: (self: Sibling, siblings: Siblings): Sibling[] =>
    usersOfPort(self.properties.get('port'), siblings),
}
const texts = { name: name.default(''), description: description.default('') }

export const tapService = neutronResource('OS::Neutron::TaaS::TapService', {
  ...SERVICES,
  ...tap,
  summary: 'A port that receives mirrored traffic. It waits for the server in the template that uses the port.',
  properties: {
    ...texts,
    port: reference('neutron.port', 'The port that gets the copies. A server must be using it.')
      .sentAs('port_id')
      .required(),
  },
  whileBusy: (context, waitedMillis) => failIfUnbound(context, context.properties.port, waitedMillis),
  aroundWrite: oneAtATime,
  delete: (context) => deleteTap(context, SERVICES),
})

export const tapFlow = neutronResource('OS::Neutron::TaaS::TapFlow', {
  ...FLOWS,
  ...tap,
  summary: "Mirrors a port's traffic to a tap service. It waits for the server in the template that uses the port.",
  properties: {
    ...texts,
    port: reference('neutron.port', 'The port whose traffic is copied. A server must be using it.')
      .sentAs('source_port')
      .required(),
    tap_service: reference('neutron.taas.tap_service', 'Where the copies go.').sentAs('tap_service_id').required(),
    direction: string('Which traffic of the port is copied.').oneOf('IN', 'OUT', 'BOTH').default('BOTH'),
    vlan_filter: string('The VLANs to copy, such as `9,18-27`.').pattern('^([0-9]+(-[0-9]+)?)(,([0-9]+(-[0-9]+)?))*$'),
  },
  whileBusy: (context, waitedMillis) => failIfUnbound(context, context.properties.port, waitedMillis),
  delete: (context) => deleteTap(context, FLOWS),
})
