import { boolean, integer, listOf, reference, string } from '../../engine/resource/schema.ts'
import { inFirstName } from '../rest/marking.ts'
import { problemIf } from '../common/property-rules.ts'
import { textsOf } from '../common/response.ts'
import { cidrExclusives, rangeOf } from '../common/addresses.ts'
import { shared, tagging, tenantId } from './common/common-properties.ts'
import { name, tags } from '../clients/neutron/properties.ts'
import { neutronResource } from './common/neutron-resource.ts'
import { listBlockers } from './common/delete.ts'

export const addressScope = neutronResource('OS::Neutron::AddressScope', {
  summary: 'A set of subnet pools whose addresses do not overlap, and are routed to each other without NAT.',
  collection: 'address-scopes',
  item: 'address_scope',
  extension: 'address-scope',
  marking: inFirstName,
  properties: {
    name,
    shared: shared.updatable(),
    ip_version: integer('The IP version.').oneOf(4, 6).default(4),
    tenant_id: reference('keystone.project', tenantId.spec.description),
  },
  attributes: {},
  classify({ before, after }) {
    if (before.shared === after.shared) return undefined
    if (after.shared) return { action: 'update', irreversible: ['shared'] }
    return { action: 'refuse', because: ['shared'], message: 'A shared address scope cannot be made private again.' }
  },
  blockers: (context) => listBlockers(context, 'subnetpool', { address_scope_id: context.id }),
})

/** The addresses in these networks, as the fewest ranges. Neutron too merges a pool's prefixes. */
function merged(prefixes: readonly string[]): string[] {
  const ranges = prefixes.map(rangeOf).filter((range) => range !== undefined)
  const result: [bigint, bigint][] = []
  for (const [first, last] of ranges.toSorted((a, b) => Number(a[0] - b[0]))) {
    const previous = result.at(-1)
    if (!previous || first > previous[1] + 1n) result.push([first, last])
    else if (last > previous[1]) previous[1] = last
  }
  return result.map((range) => range.join('-'))
}

function covers(outer: readonly string[], inner: readonly string[]): boolean {
  return merged([...outer, ...inner]).join() === merged(outer).join()
}

const count = integer('').range({ min: 0 }).updatable()

export const subnetPool = neutronResource('OS::Neutron::SubnetPool', {
  summary: 'Address space that subnets are taken from.',
  collection: 'subnetpools',
  item: 'subnetpool',
  extension: 'subnet_allocation',
  properties: {
    name,
    prefixes: listOf('Its addresses, which can only grow.', string('A network.').custom('net_cidr'))
      .length({ min: 1 })
      .required()
      .updatable(),
    address_scope: reference('neutron.address_scope', 'Its address scope.').sentAs('address_scope_id').updatable(),
    default_quota: count.with({ description: 'The most IPv4 addresses, or IPv6 /64 networks, for one project.' }),
    default_prefixlen: count.with({ description: 'The prefix length of a subnet that names none.' }),
    min_prefixlen: count.with({ description: 'The shortest prefix that a subnet may have.' }),
    max_prefixlen: count.with({ description: 'The longest prefix that a subnet may have.' }),
    is_default: boolean("Whether it is the cloud's default pool. For administrators.").default(false).updatable(),
    shared,
    tags,
    tenant_id: tenantId,
  },
  attributes: {},
  separately: { tags: tagging },
  normalise: (fields) => ({ ...fields, prefixes: merged(textsOf(fields.prefixes)) }),

  validate(properties) {
    const order = (['min_prefixlen', 'default_prefixlen', 'max_prefixlen'] as const).filter((key) => properties[key])
    return order.flatMap((key, i) => {
      const next = order[i + 1]
      return problemIf(next && Number(properties[key]) > Number(properties[next]), key, `It is above "${next}".`)
    })
  },

  classify({ before, after }) {
    if (!covers(after.prefixes, before.prefixes)) {
      return { action: 'refuse', because: ['prefixes'], message: 'A subnet pool cannot give up addresses.' }
    }
    return covers(before.prefixes, after.prefixes) ? undefined : { action: 'update', irreversible: ['prefixes'] }
  },

  exclusives: ({ address_scope: scope, prefixes, is_default }) => [
    ...(scope ? prefixes.flatMap((prefix) => cidrExclusives(`address-scope:${scope}`, prefix)) : []),
    ...(is_default ? [{ key: `default-subnetpool:${prefixes[0]?.includes(':') ? 'ipv6' : 'ipv4'}` }] : []),
  ],
  inUseStatuses: [400, 409],
  blockers: (context) => listBlockers(context, 'subnet', { subnetpool_id: context.id }),
})
