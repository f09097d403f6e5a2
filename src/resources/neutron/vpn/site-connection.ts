import { isIP } from 'node:net'
import { poll } from '../../../engine/resource/poll.ts'
import { integer, listOf, record, string } from '../../../engine/resource/schema.ts'
import type { JsonObject } from '../../../hot/value/plain.ts'
import { MASK, Secret } from '../../../hot/value/value.ts'
import { neutron } from '../../clients/neutron/api.ts'
import { adminStateUp, name } from '../../clients/neutron/properties.ts'
import type { HookContext } from '../../common/hook-context.ts'
import { problemIf } from '../../common/property-rules.ts'
import { textOf } from '../../common/response.ts'
import { templateView } from '../../common/shown.ts'
import { description } from '../common/common-properties.ts'
import { requireExtension } from '../common/extensions.ts'
import { neutronResource } from '../common/neutron-resource.ts'
import { failIfAgentIsSilent } from '../common/plugin-objects.ts'
import { CONNECTIONS } from './collections.ts'
import { noteConnected } from './policies.ts'

const PENDING = ['PENDING_CREATE', 'PENDING_UPDATE']

function readConnection(context: HookContext): Promise<JsonObject | undefined> {
  return neutron(context).read(CONNECTIONS.collection, context.id)
}

export const siteConnection = neutronResource('OS::Neutron::IPsecSiteConnection', {
  ...CONNECTIONS,
  summary:
    'A VPN tunnel to another site. It is complete once the agent has set it up, even if the peer does not answer yet.',
  noun: 'IPsec site connection',
  properties: {
    name,
    description,
    peer_address: string("The peer's public address, or a host name, which Neutron resolves once.").required(),
    peer_id: string('The identity that the peer presents.').required(),
    peer_cidrs: listOf('The networks behind the peer.', string('A network.').custom('net_cidr')).required(),
    mtu: integer('The largest packet, in bytes.').default(1500),
    dpd: record('Dead peer detection.', {
      actions: string('What to do once the peer is dead.')
        .oneOf('clear', 'disabled', 'hold', 'restart', 'restart-by-peer')
        .default('hold')
        .sentAs('action'),
      interval: integer('The seconds between probes.').default(30),
      timeout: integer('The seconds of silence after which the peer is dead.').default(120),
    }),
    psk: string('The pre-shared key.').secret().required(),
    initiator: string('Whether this end opens the tunnel too, or only answers.')
      .oneOf('bi-directional', 'response-only')
      .default('bi-directional'),
    admin_state_up: adminStateUp,
    ikepolicy_id: string('Its IKE policy.').resolves('neutron.vpn.ikepolicy').required(),
    ipsecpolicy_id: string('Its IPsec policy.').resolves('neutron.vpn.ipsecpolicy').required(),
    vpnservice_id: string('Its VPN service.').resolves('neutron.vpn.vpnservice').required(),
  },
  attributes: {
    admin_state_up: 'Whether it forwards traffic.',
    auth_mode: 'How the ends authenticate: `psk`.',
    description: 'Its description.',
    dpd: 'The `action`, `interval` and `timeout` of dead peer detection.',
    ikepolicy_id: "The IKE policy's id.",
    initiator: 'Whether this end opens the tunnel too.',
    ipsecpolicy_id: "The IPsec policy's id.",
    mtu: 'The largest packet, in bytes.',
    name: 'Its name.',
    peer_address: "The peer's IP address.",
    peer_cidrs: 'The networks behind the peer.',
    peer_id: "The peer's identity.",
    psk: 'The pre-shared key, as a secret. It is masked in `show`.',
    route_mode: 'How routes are learned: `static`.',
    status: { description: '`ACTIVE` while the tunnel is up, and otherwise `DOWN`.', live: true },
    tenant_id: 'The project that owns it.',
    vpnservice_id: "The VPN service's id.",
  },
  holdsData: false,
  statuses: { busy: PENDING, failed: ['ERROR'] },
  whileBusy: (context, waitedMillis) => failIfAgentIsSilent(context, 'VPN', waitedMillis),

  validate: ({ dpd }) =>
    problemIf(dpd && dpd.timeout <= dpd.interval, 'dpd', 'Its "timeout" must be longer than its "interval".'),

  /** Neutron stores the address of a host name in its place. */
  normalise: (fields) => (isIP(textOf(fields.peer_address)) ? fields : { ...fields, peer_address: undefined }),

  async prepare(context) {
    await requireExtension(context, CONNECTIONS.extension)
    await noteConnected(context, [context.properties.ikepolicy_id, context.properties.ipsecpolicy_id])
    return {}
  },

  async adopted(context) {
    const live = await readConnection(context)
    await noteConnected(context, [textOf(live?.ikepolicy_id), textOf(live?.ipsecpolicy_id)].filter(Boolean))
    return {}
  },

  /** Neutron refuses to change a connection that its agent has not set up yet. */
  async updateWith({ api, context, path }, fields) {
    const began = context.clock.now()
    await poll(context, `IPsec site connection ${context.id} to be built`, async () => {
      if (!PENDING.includes(textOf((await readConnection(context))?.status))) return true
      await failIfAgentIsSilent(context, 'VPN', context.clock.now() - began)
      return false
    })
    await api.put(path, { [CONNECTIONS.item]: fields })
  },

  /** The stack does not know the key of an external connection, or one that someone has changed, as a secret. */
  async read(context) {
    const live = await readConnection(context)
    return templateView(live && { ...live, psk: MASK })
  },

  async attribute(context, attribute, shown) {
    if (attribute !== 'psk') return shown.get(attribute) ?? null
    return new Secret(textOf((await readConnection(context))?.psk))
  },
})
