import { map, string } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { isDict } from '../../hot/value/value.ts'
import { objectIn, objectsIn } from '../../openstack/http/fields.ts'
import { problemIf } from '../common/property-rules.ts'
import { idOf, textOf } from '../common/response.ts'
import { blockedBy } from '../rest/delete.ts'
import { restResource } from '../rest/rest-resource.ts'

const attributes = {
  cpu_info: "Nova's description of its processors.",
  created_at: 'When it was added to Blazar.',
  extra_capability: 'Its extra capabilities, as a map of texts.',
  hypervisor_hostname: "Its hypervisor's name.",
  hypervisor_type: "Its hypervisor's type.",
  hypervisor_version: "Its hypervisor's version.",
  local_gb: 'The size of its disk in GiB.',
  memory_mb: 'Its memory in MiB.',
  reservable: 'Whether it can be reserved.',
  service_name: 'The host name of its compute service.',
  status: 'Its status.',
  trust_id: 'The trust with which Blazar manages it.',
  updated_at: 'When it was last changed.',
  vcpus: 'The number of its processors.',
}

/** In requests and responses, extra capabilities stand beside these. */
const OWN_FIELDS = new Set([...Object.keys(attributes), 'id', 'name', 'availability_zone'])

function capabilitiesIn(fields: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(fields).filter(([key]) => !OWN_FIELDS.has(key)))
}

/** Blazar takes a hypervisor's id, or any part of its name that no other hypervisor has. */
function isHost(host: JsonObject, name: string): boolean {
  return idOf(host) === name || textOf(host.hypervisor_hostname).toLowerCase().includes(name.toLowerCase())
}

export const host = restResource('OS::Blazar::Host', {
  summary: 'Adds a compute host to those that leases can reserve. This is for administrators.',
  service: 'reservation',
  collection: 'os-hosts',
  item: 'host',
  noun: 'reservable host',
  bareRequests: true,
  holdsData: false,
  marking: 'none',
  properties: {
    name: string("Its hypervisor's name or id. It must have no servers.").required(),
    extra_capability: map('Values by which a reservation can choose it.'),
  },
  attributes,
  validate: ({ name }) => problemIf(name === '', 'name', "Give a hypervisor's name or id."),
  warnings(terms) {
    const given = terms.get('extra_capability')
    return [...OWN_FIELDS].flatMap((key) =>
      problemIf(isDict(given) && given.has(key), 'extra_capability', `"${key}" is Blazar's own field, and is not set.`),
    )
  },
  exclusives: ({ name }) => [{ key: `reservable-host:${name.toLowerCase()}` }],
  view: (live) => ({ ...live, extra_capability: capabilitiesIn(live) }),
  // Blazar's database chooses the text for a value that is neither a text nor a number.
  normalise({ extra_capability, ...fields }) {
    const entries = Object.entries(objectIn(extra_capability))
    const comparable = entries.filter(([, value]) => typeof value === 'string' || typeof value === 'number')
    return { ...fields, extra_capability: Object.fromEntries(comparable) }
  },
  extraCreateFields: (_, { extra_capability }) =>
    Promise.resolve({ ...capabilitiesIn(objectIn(extra_capability)), extra_capability: undefined }),
  async findByNaturalKey(context) {
    const hosts = await context.cloud.api('reservation', context).list(['os-hosts'], 'hosts')
    return hosts.filter((each) => isHost(each, context.properties.name)).map(idOf)
  },
  async blockers(context) {
    const { allocation } = await context.cloud.api('reservation', context).get(['os-hosts', context.id, 'allocation'])
    return objectsIn(objectIn(allocation).reservations).map(({ lease_id }) =>
      blockedBy(context, { type: 'lease', id: textOf(lease_id) }),
    )
  },
})
