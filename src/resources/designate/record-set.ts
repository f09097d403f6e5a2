import { list, reference, string } from '../../engine/resource/schema.ts'
import { plainTerms } from '../common/hook-context.ts'
import { textOf } from '../common/response.ts'
import { restResource } from '../rest/rest-resource.ts'
import { description, designate, DESIGNATE_DEFAULTS, ttl } from './designate-resource.ts'

const TYPES = ['A', 'AAAA', 'CNAME', 'MX', 'SRV', 'TXT', 'SPF', 'NS', 'PTR', 'SSHFP', 'SOA', 'CAA', 'CERT', 'NAPTR']

function absolute(name: string, zone: string): string {
  return name.endsWith('.') ? name : `${name}.${zone}`
}

export const recordSet = restResource('OS::Designate::RecordSet', {
  ...DESIGNATE_DEFAULTS,
  summary: 'The DNS records of one name and type.',
  collection: ({ zone }) => `zones/${zone}/recordsets`,
  listedAt: 'recordsets',
  item: 'recordset',
  noun: 'record set',
  holdsData: false,
  properties: {
    zone: reference('designate.zone', 'Its zone.').required().sentAs(false),
    name: string(
      'Its name, within the zone unless it ends in a dot. Defaults to one made from the stack and the resource.',
    ).length({ max: 255 }),
    type: string('The type of its records.')
      .required()
      .oneOf(...TYPES),
    records: list('Its records, as in a zone file.').required().updatable(),
    description,
    ttl,
  },
  attributes: {},

  async extraCreateFields(context, fields) {
    const name = textOf(fields.name) || context.physicalName
    if (name.endsWith('.')) return {}
    return { name: absolute(name, textOf((await designate(context).get(['zones', context.properties.zone])).name)) }
  },
  namesOf: ({ name, zone_name }) => [textOf(name), textOf(name).slice(0, -textOf(zone_name).length - 1)],
  normalise: ({ name: _, ...fields }) => fields,
  cleared: { ttl: () => null },
  exclusives({ zone, name, type }, peer) {
    if (!name) return []
    const zoneName = textOf(plainTerms(peer(zone)?.terms ?? new Map()).name)
    const slot = BigInt(TYPES.indexOf(type))
    // A CNAME shares its name with no other type.
    const range = type === 'CNAME' ? ([0n, BigInt(TYPES.length)] as const) : ([slot, slot] as const)
    return [{ key: `dns-name:${zone}:${absolute(name, zoneName).toLowerCase()}`, range }]
  },
})
