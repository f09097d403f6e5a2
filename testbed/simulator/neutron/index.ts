import { STATUS_CODES } from 'node:http'
import { ok, type Service } from '../service.ts'
import { routesOf } from './collection.ts'
import { floatingIps } from './floating-ips.ts'
import { networks } from './networks.ts'
import { ports } from './ports.ts'
import { quotaRoutes } from './quotas.ts'
import { interfaceRoutes } from './router-interfaces.ts'
import { routers } from './routers.ts'
import { securityGroupRules } from './security-group-rules.ts'
import { securityGroups } from './security-groups.ts'
import { subnets } from './subnets.ts'

const EXTENSIONS = [
  'allowed-address-pairs',
  'binding',
  'dns-integration',
  'external-net',
  'net-mtu',
  'port-security',
  'quotas',
  'router',
  'security-group',
  'standard-attr-description',
  'standard-attr-tag',
  'stateful-security-group',
]

export const neutron: Service = {
  name: 'network',
  version: 'v2.0',
  routes: {
    'GET extensions': ({ simulation }) => {
      const aliases = [...EXTENSIONS, ...(simulation.newer ? ['security-groups-default-rules'] : [])]
      return ok({ extensions: aliases.map((alias) => ({ alias })) })
    },
    'GET default-security-group-rules': ({ simulation }) => {
      const rules = simulation.newer ? simulation.defaultRules : []
      const usual = { ethertype: 'IPv4', used_in_non_default_sg: true }
      return ok({ default_security_group_rules: rules.map((rule) => ({ ...usual, ...rule })) })
    },
    'GET segments': () => ok({ segments: [] }),
    'GET subnetpools': () => ok({ subnetpools: [] }),
    ...routesOf(networks),
    ...routesOf(subnets),
    ...routesOf(ports),
    ...routesOf(routers),
    ...routesOf(floatingIps),
    ...routesOf(securityGroups),
    ...routesOf(securityGroupRules),
    ...interfaceRoutes,
    ...quotaRoutes,
  },
  errorBody: ({ status, type, message }) => ({
    NeutronError: { type: type ?? `HTTP${STATUS_CODES[status]?.replaceAll(' ', '')}`, message, detail: '' },
  }),
}
