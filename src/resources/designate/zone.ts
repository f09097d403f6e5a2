import { list, map, string } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { isGiven, problemIf } from '../common/property-rules.ts'
import { blockedBy, foreignBlockers } from '../rest/delete.ts'
import { idOf, textOf, textsOf } from '../common/response.ts'
import { restResource } from '../rest/rest-resource.ts'
import { description, designate, DESIGNATE_DEFAULTS, ttl } from './designate-resource.ts'

/** Designate keeps these for every zone. */
function isAutomatic({ type, name, zone_name }: JsonObject): boolean {
  return type === 'SOA' || (type === 'NS' && name === zone_name)
}

export const zone = restResource('OS::Designate::Zone', {
  ...DESIGNATE_DEFAULTS,
  summary: 'A DNS zone.',
  collection: 'zones',
  item: 'zone',
  updateWith: 'patch',
  holdsData: false,
  properties: {
    name: string('Its domain name, with a final dot.').required().length({ max: 255 }),
    description,
    ttl,
    type: string('Whether its records are kept here, or copied from other servers.')
      .default('PRIMARY')
      .oneOf('PRIMARY', 'SECONDARY'),
    email: string('The address of its administrator. A PRIMARY zone needs one.').updatable(),
    primaries: list('The servers that a SECONDARY zone is copied from.').sentAs('masters').updatable(),
    masters: list('The old name of primaries.').renamedTo('primaries').deprecated(),
    attributes: map('Hints by which Designate picks a pool for it.'),
  },
  attributes: { serial: { description: 'Its serial number.', live: true } },

  validate: ({ type }, terms) => [
    ...problemIf(type === 'PRIMARY' && !isGiven(terms.get('email')), 'email', 'A PRIMARY zone needs "email".'),
    ...problemIf(
      type === 'SECONDARY' && !isGiven(terms.get('primaries')),
      'type',
      'A SECONDARY zone needs "primaries".',
    ),
  ],
  // Designate refuses the field that belongs to the other type of zone, even if it is empty.
  body: ({ email, masters, ...fields }) => ({
    ...fields,
    ...(email && { email }),
    ...(textsOf(masters).length > 0 && { masters }),
  }),
  cleared: { email: () => undefined, masters: () => undefined },
  normalise: ({ name, masters, ...fields }) => ({
    ...fields,
    name: textOf(name).toLowerCase(),
    masters: masters && textsOf(masters).map((server) => server.replace(/:53$/, '')),
  }),
  exclusives: ({ name }) => [{ key: `dns-zone:${name.toLowerCase()}` }],

  inUseStatuses: [400, 409],
  async cascadeBlockers(context) {
    if (context.properties.type === 'SECONDARY') return []
    const sets = await designate(context).list(['zones', context.id, 'recordsets'], 'recordsets')
    const kept = sets.filter((set) => !isAutomatic(set) && set.action !== 'DELETE')
    return foreignBlockers(
      context,
      kept.map((set) => ({ type: 'recordset', id: idOf(set) })),
    )
  },
  async blockers(context) {
    const api = designate(context)
    const live = await api.read('zones', context.id)
    const subzones = await api.list(['zones'], 'zones', { query: { name: `*.${context.properties.name}` } })
    const shares = live?.shared ? await api.list(['zones', context.id, 'shares'], 'shared_zones') : []
    return [
      ...subzones.map((subzone) => blockedBy(context, { type: 'zone', id: idOf(subzone) })),
      ...shares.map((share) => blockedBy(context, { type: 'zone_share', id: idOf(share) })),
    ]
  },
})
