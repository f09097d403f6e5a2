import { poll } from '../../engine/resource/poll.ts'
import { boolean, map, reference, string } from '../../engine/resource/schema.ts'
import type { Json, JsonObject } from '../../hot/value/plain.ts'
import { objectIn } from '../../openstack/http/fields.ts'
import { hasStatus } from '../cloud/cloud-failure.ts'
import { canonicalMac } from '../common/addresses.ts'
import type { HookContext } from '../common/hook-context.ts'
import { MARKER_KEY, markerInMetadata, markMetadata } from '../common/marker.ts'
import { textOf } from '../common/response.ts'
import { blockedBy } from '../rest/delete.ts'
import type { Marking } from '../rest/marking.ts'
import { restResource } from '../rest/rest-resource.ts'

/** Ironic locks a node for each change to one of its ports, and for minutes at a time while it deploys or cleans it. */
const NODE_LOCK_MILLIS = 600_000

function withMarker({ extra }: JsonObject, marker: string | undefined): JsonObject {
  const { [MARKER_KEY]: _, ...others } = objectIn(extra)
  return { extra: marker === undefined ? others : markMetadata(others, marker) }
}

const listed = { fields: 'uuid,extra,created_at' }

const inExtra: Marking = {
  mark: withMarker,
  keep: (fields, marker) => ('extra' in fields ? withMarker(fields, marker) : {}),
  markerOf: ({ extra }) => markerInMetadata(extra),
  replaceMarker: withMarker,
  query: () => listed,
  listQuery: () => listed,
}

/** Ironic sees a change of `portgroup_uuid` only in the first operation of a patch. */
function jsonPatch(fields: JsonObject): Json[] {
  const names = Object.keys(fields).toSorted((a, b) => Number(b === 'portgroup_uuid') - Number(a === 'portgroup_uuid'))
  return names.map((field) => {
    const [path, value = null] = [`/${field}`, fields[field]]
    return value === null ? { op: 'remove', path } : { op: 'add', path, value }
  })
}

/** A request that Ironic refused for a lock has changed nothing. */
async function whenNodeIsFree<T>(context: HookContext, request: () => Promise<T>): Promise<T> {
  const started = context.clock.now()
  const attempt = (): Promise<{ result: T } | false> =>
    request().then(
      (result) => ({ result }),
      (error: unknown) => {
        const isLocked = hasStatus(error, 409) && /is locked by host/.test(error.message)
        if (isLocked && context.clock.now() - started < NODE_LOCK_MILLIS) return false
        throw error
      },
    )
  return ((await attempt()) || (await poll(context, 'Ironic to unlock the node', attempt, 0))).result
}

export const port = restResource('OS::Ironic::Port', {
  summary: "A network card of a bare metal node. For administrators and the node's owner.",
  service: 'baremetal',
  collection: 'ports',
  item: 'port',
  noun: 'bare metal port',
  idField: 'uuid',
  marking: inExtra,
  properties: {
    // Ironic 21 answers a move to another node by trying to change the first node's id, and fails.
    node: reference('ironic.node', 'The node.').sentAs('node_uuid').required(),
    address: string('Its MAC address, which no other port may have.').required().updatable(),
    portgroup: reference('ironic.portgroup', 'The bond that it is part of.').sentAs('portgroup_uuid').updatable(),
    local_link_connection: map('Where it is plugged in: `switch_id`, `port_id` and perhaps `switch_info`.').updatable(),
    pxe_enabled: boolean('Whether the node may boot through it. By default, it may.').updatable(),
    physical_network: string('The physical network that it is plugged into.').updatable(),
    extra: map('Metadata. An update leaves the keys that others have added.').updatable(),
    is_smartnic: boolean('Whether it is a smart NIC, whose link needs `port_id` and `hostname`.').updatable(),
  },
  attributes: {
    address: 'Its MAC address.',
    node_uuid: "The node's id.",
    portgroup_uuid: "The bond's id.",
    local_link_connection: 'Where it is plugged in.',
    pxe_enabled: 'Whether the node may boot through it.',
    physical_network: 'The physical network that it is plugged into.',
    internal_info: { description: "Ironic's own notes, such as the Neutron port that is attached.", live: true },
    extra: 'Its metadata.',
    is_smartnic: 'Whether it is a smart NIC.',
  },
  holdsData: false,
  sharedMaps: ['extra'],
  cleared: { physical_network: () => null, pxe_enabled: () => true, is_smartnic: () => false },
  exclusives: ({ address }) => [{ key: `baremetal-port:${canonicalMac(address)}` }],
  aroundWrite: whenNodeIsFree,
  updateWith: ({ api, path }, fields) => api.patch(path, jsonPatch(fields)),

  /** Ironic refuses an empty name, which templates pass for "none". */
  body: ({ physical_network, ...fields }) => (physical_network ? { ...fields, physical_network } : fields),

  /** Ironic stores addresses in lower case. */
  normalise({ address, local_link_connection: link, ...fields }) {
    const switchId = textOf(objectIn(link).switch_id).toLowerCase()
    return {
      ...fields,
      address: textOf(address).toLowerCase().replaceAll('-', ':'),
      local_link_connection: switchId ? { ...objectIn(link), switch_id: switchId } : link,
    }
  },

  /** Ironic keeps a port that has a Neutron port attached, for a tenant or for its own work on the node. */
  async blockers(context) {
    const live = await context.cloud.api('baremetal', context).read('ports', context.id)
    return Object.entries(objectIn(live?.internal_info))
      .filter(([key]) => key.endsWith('_vif_port_id'))
      .map(([, id]) =>
        blockedBy(context, { type: 'port', id: textOf(id) }, { type: 'node', id: textOf(live?.node_uuid) }),
      )
  },
})
