import type { JsonObject } from '../../../hot/value/plain.ts'
import { objectIn, objectsIn } from '../../../openstack/http/fields.ts'
import { idOf, textOf } from '../../../resources/rest/response.ts'
import { type Draft, pick, textsIn } from './template-builder.ts'
import { chosenAddresses, groupsOf, portsOf } from './ports.ts'

/** Cinder keeps these among the user's metadata. */
const CINDER_KEYS = ['readonly', 'attached_mode', 'src_backup_id']

function describeVolume(draft: Draft, volume: JsonObject): void {
  const metadata = objectIn(volume.metadata)
  const image = textOf(objectIn(volume.volume_image_metadata).image_id)
  const cloned = draft.has(volume.source_volid)
  draft.describe(volume, 'OS::Cinder::Volume', {
    ...pick(volume, 'name', 'description', 'size', 'availability_zone'),
    // Cinder's own stand-in for "no type" may be hidden from members.
    ...(volume.volume_type !== '__DEFAULT__' && pick(volume, 'volume_type')),
    source_volid: cloned ? draft.refer(volume.source_volid, 'volume') : undefined,
    image: image && !cloned ? draft.parameter('image', image) : undefined,
    metadata: Object.fromEntries(Object.entries(metadata).filter(([key]) => !CINDER_KEYS.includes(key))),
    read_only: textOf(metadata.readonly).toLowerCase() === 'true' || undefined,
  })
}

function interfaceOf(draft: Draft, port: JsonObject): JsonObject {
  if (draft.has(port.id)) return { port: draft.refer(port.id, 'port') }
  const addresses = chosenAddresses(draft, port)
  const address = addresses.find(({ ip_address: ip }) => !textOf(ip).includes(':')) ?? addresses[0]
  const floating = draft.chosen('floatingips').find(({ port_id: id }) => id === port.id)
  return {
    network: draft.refer(port.network_id, 'network'),
    ...(draft.has(address?.subnet_id) && { fixed_ip: address?.ip_address }),
    ...(floating && {
      subnet: draft.refer(address?.subnet_id, 'subnet'),
      floating_ip: draft.refer(floating.id, 'floating IP'),
    }),
  }
}

/** In the order of their devices. */
function attachedVolumes(draft: Draft, server: JsonObject): JsonObject[] {
  const device = ({ id }: JsonObject): string => {
    const attachments = objectsIn(draft.all('volumes').find((volume) => volume.id === id)?.attachments)
    const name = textOf(attachments.find(({ server_id }) => server_id === server.id)?.device) || '/dev/unknown'
    return name.padStart(20)
  }
  return objectsIn(server['os-extended-volumes:volumes_attached']).toSorted((a, b) => (device(a) < device(b) ? -1 : 1))
}

function networking(draft: Draft, server: JsonObject): JsonObject {
  const ports = portsOf(draft, server)
  const [first] = ports
  if (!first) return { networks: [{ allocate_network: 'none' }] }
  const groups = ports.some(({ id }) => draft.has(id)) ? [] : groupsOf(draft, first)
  return { networks: ports.map((port) => interfaceOf(draft, port)), security_groups: groups }
}

function describeServer(draft: Draft, server: JsonObject): void {
  const image = textOf(objectIn(server.image).id)
  const flavor = objectIn(server.flavor)
  const flavorName = textOf(flavor.original_name ?? flavor.id)
  const volumes = attachedVolumes(draft, server)
  const boot = image ? undefined : volumes.shift()
  const group = draft.chosen('server_groups').find(({ members }) => textsIn(members).includes(idOf(server)))
  const mapping = {
    volume_id: draft.refer(boot?.id, 'boot volume'),
    boot_index: 0,
    ...pick(boot ?? {}, 'delete_on_termination'),
  }
  draft.describe(server, 'OS::Nova::Server', {
    ...pick(server, 'name'),
    flavor: draft.parameter('flavor', flavorName),
    image: image ? draft.parameter('image', image) : undefined,
    block_device_mapping_v2: boot && [mapping],
    key_name: server.key_name ? draft.parameter('key name', textOf(server.key_name)) : undefined,
    availability_zone: server['OS-EXT-AZ:availability_zone'] || undefined,
    config_drive: textOf(server.config_drive).toLowerCase() === 'true' || undefined,
    scheduler_hints: group && { group: draft.refer(group.id, 'server group') },
    ...networking(draft, server),
    ...pick(server, 'metadata', 'tags'),
    user_data_format: 'RAW',
  })
  // Nova names devices in the order in which they are attached.
  let after: string[] = []
  for (const { id } of volumes.filter((volume) => draft.has(volume.id))) {
    const properties = { instance_uuid: draft.refer(server.id, 'server'), volume_id: draft.refer(id, 'volume') }
    const type = 'OS::Cinder::VolumeAttachment'
    after = [draft.link(`${draft.nameOf(server.id)}_${draft.nameOf(id)}`, textOf(id), { type, properties, after })]
  }
}

function describeServerGroup(draft: Draft, group: JsonObject): void {
  const policies = group.policy ? [group.policy] : group.policies
  draft.describe(group, 'OS::Nova::ServerGroup', { ...pick(group, 'name', 'rules'), policies })
}

export function describeServers(draft: Draft): void {
  for (const volume of draft.chosen('volumes')) describeVolume(draft, volume)
  for (const group of draft.chosen('server_groups')) describeServerGroup(draft, group)
  for (const server of draft.chosen('servers')) describeServer(draft, server)
}
