import { isDeepStrictEqual } from 'node:util'
import { catalogue } from '../../../src/resources/catalogue.ts'
import { ok, refuse, type Reply } from '../../simulator/service.ts'
import { changeLink, quotaRoutes } from '../common-routes.ts'
import type { Call, Routes, ServiceRules } from '../rules.ts'
import type { Fields } from '../store.ts'

const NEEDED_EXTENSIONS = [
  ...[...catalogue.types.values()].flatMap(({ needs = [] }) =>
    needs.flatMap(({ value }) => /^network\/(.+)/.exec(value)?.[1] ?? []),
  ),
  ...[...catalogue.lookups.values()].flatMap(({ extension }) => extension ?? []),
  'extraroute-atomic',
]

/** Fields of extensions that the core simulator refuses. */
const EXTENSION_FIELD =
  /^(provider:.*|binding:host_id|qos_policy_id|propagate_uplink_status|distributed|subnetpool_id|prefixlen)$/

/** `complete` adds what Neutron would work out from those fields. */
function storingExtensionFields(
  table: 'networks' | 'subnets' | 'ports' | 'routers',
  complete?: (given: Fields, call: Call) => Fields | undefined,
): Routes {
  const item = table.slice(0, -1)
  function write(call: Call): Reply {
    const { simulation, body, core } = call
    const entries = Object.entries({ ...complete?.(body[item], call), ...body[item] })
    const reply = core({ [item]: Object.fromEntries(entries.filter(([name]) => !EXTENSION_FIELD.test(name))) })
    const row = simulation.neutron[table].get((reply.body as Fields)[item]?.id)
    if (row) Object.assign(row, Object.fromEntries(entries.filter(([name]) => EXTENSION_FIELD.test(name))))
    return reply
  }
  return { [`POST ${table}`]: write, [`PUT ${table}/:`]: write }
}

/** Each subnet of a pool takes the next block of 256 addresses. */
function cidrFromPool({ subnetpool_id: pool, prefixlen = 24 }: Fields, { store }: Call): Fields | undefined {
  if (!pool) return undefined
  const { fields } = store.require('network', 'subnetpools', pool)
  fields.allocations = (fields.allocations ?? 0) + 1
  return { cidr: fields.prefixes[0].replace(/\d+\.\d+\/\d+$/, `${fields.allocations}.0/${prefixlen}`) }
}

/** A load balancer's port has the load balancer's id. */
function orVipPort(otherwise: Routes[string]): Routes[string] {
  return (call, id) => {
    const port = call.store.find('load-balancer', 'lbaas/loadbalancers', id)?.fields.vip_port
    return port ? ok({ port: Object.assign(port, call.body.port) }) : otherwise(call, id)
  }
}

const PORT_ROUTES = storingExtensionFields('ports')

function changeRoutes({ simulation, body }: Call, id: string, adding: boolean): Reply {
  const router: Fields = simulation.neutron.routers.get(id) ?? refuse(404, `Router ${id} could not be found`)
  const given: Fields[] = body.router.routes
  const others = router.routes.filter((route: Fields) => !given.some((each) => isDeepStrictEqual(each, route)))
  router.routes = adding ? [...others, ...given] : others
  return ok({ router })
}

function changeSubPorts(call: Call, id: string, adding: boolean): Reply {
  const { fields } = call.store.require('network', 'trunks', id)
  for (const subPort of call.body.sub_ports) {
    changeLink(call, adding, 'sub-port', id, subPort.port_id)
    const others = fields.sub_ports.filter(({ port_id }: Fields) => port_id !== subPort.port_id)
    fields.sub_ports = adding ? [...others, subPort] : others
  }
  return ok(fields)
}

const QOS_RULES = ['bandwidth_limit', 'dscp_marking', 'minimum_bandwidth', 'minimum_packet_rate']

export const neutron: ServiceRules = {
  collections: {
    ...Object.fromEntries(
      QOS_RULES.map((type) => [`qos/policies/:/${type}_rules`, { unique: ['direction'], created: () => ({ type }) }]),
    ),
    'qos/policies': {
      derived: ({ id }, { store }) => ({
        rules: store.list('network', `qos/policies/${id}/:`).map(({ fields }) => fields),
      }),
    },
    'rbac-policies': { unique: ['object_id', 'action', 'target_tenant'] },
    'floatingips/:/port_forwardings': { unique: ['protocol', 'external_port'] },
    segments: { unique: ['network_id', 'network_type', 'physical_network'] },
    'l2-gateway-connections': { unique: ['l2_gateway_id', 'network_id'] },
    'metering/metering-label-rules': { unique: ['metering_label_id', 'direction', 'excluded', 'remote_ip_prefix'] },
    trunks: {
      unique: ['port_id'],
      created({ id, sub_ports }, { store }) {
        for (const { port_id } of sub_ports) store.link('sub-port', id, port_id)
        return {}
      },
    },
  },
  routes: {
    ...quotaRoutes('OS::Neutron::Quota', 'quotas', 'quota', 'default'),
    ...storingExtensionFields('networks'),
    ...storingExtensionFields('subnets', cidrFromPool),
    ...storingExtensionFields('routers'),
    ...PORT_ROUTES,
    'GET ports/:': orVipPort(({ core }) => core()),
    'PUT ports/:': orVipPort(PORT_ROUTES['PUT ports/:']!),
    'GET extensions': ({ core }) =>
      ok({ extensions: [...(core().body as Fields).extensions, ...NEEDED_EXTENSIONS.map((alias) => ({ alias }))] }),
    'PUT subnetpools/:/tags': ({ store, body }, id) =>
      ok(Object.assign(store.require('network', 'subnetpools', id).fields, body)),
    'PUT routers/:/add_extraroutes': (call, id) => changeRoutes(call, id, true),
    'PUT routers/:/remove_extraroutes': (call, id) => changeRoutes(call, id, false),
    'PUT trunks/:/add_subports': (call, id) => changeSubPorts(call, id, true),
    'PUT trunks/:/remove_subports': (call, id) => changeSubPorts(call, id, false),
  },
}
