import type { JsonObject } from '../../../hot/value/plain.ts'
import { objectIn, objectsIn } from '../../../openstack/http/fields.ts'
import { idOf, textOf } from '../../../resources/common/response.ts'
import { type TemplateBuilder, pick, textsIn } from './template-builder.ts'
import { requestedAddresses, groupsOf, portsOf } from './ports.ts'

/** Cinder keeps these among the user's metadata. */
const CINDER_KEYS = ['readonly', 'attached_mode', 'src_backup_id']

function describeVolume(builder: TemplateBuilder, volume: JsonObject): void {
  const metadata = objectIn(volume.metadata)
  const image = textOf(objectIn(volume.volume_image_metadata).image_id)
  const cloned = builder.has(volume.source_volid)
  builder.describe(volume, 'OS::Cinder::Volume', {
    ...pick(volume, 'name', 'description', 'size', 'availability_zone'),
    // `__DEFAULT__` is Cinder's placeholder type, which may be hidden from project members.
    ...(volume.volume_type !== '__DEFAULT__' && pick(volume, 'volume_type')),
    source_volid: cloned ? builder.reference(volume.source_volid, 'volume') : undefined,
    image: image && !cloned ? builder.parameter('image', image) : undefined,
    metadata: Object.fromEntries(Object.entries(metadata).filter(([key]) => !CINDER_KEYS.includes(key))),
    read_only: textOf(metadata.readonly).toLowerCase() === 'true' || undefined,
  })
}

function interfaceOf(builder: TemplateBuilder, port: JsonObject): JsonObject {
  if (builder.has(port.id)) return { port: builder.reference(port.id, 'port') }
  const addresses = requestedAddresses(builder, port)
  const address = addresses.find(({ ip_address: ip }) => !textOf(ip).includes(':')) ?? addresses[0]
  const floating = builder.included('floatingips').find(({ port_id: id }) => id === port.id)
  return {
    network: builder.reference(port.network_id, 'network'),
    ...(builder.has(address?.subnet_id) && { fixed_ip: address?.ip_address }),
    ...(floating && {
      subnet: builder.reference(address?.subnet_id, 'subnet'),
      floating_ip: builder.reference(floating.id, 'floating IP'),
    }),
  }
}

/** In the order of their devices. */
function attachedVolumes(builder: TemplateBuilder, server: JsonObject): JsonObject[] {
  const device = ({ id }: JsonObject): string => {
    const attachments = objectsIn(builder.all('volumes').find((volume) => volume.id === id)?.attachments)
    const name = textOf(attachments.find(({ server_id }) => server_id === server.id)?.device) || '/dev/unknown'
    return name.padStart(20)
  }
  return objectsIn(server['os-extended-volumes:volumes_attached']).toSorted((a, b) => (device(a) < device(b) ? -1 : 1))
}

function networking(builder: TemplateBuilder, server: JsonObject): JsonObject {
  const ports = portsOf(builder, server)
  const [first] = ports
  if (!first) return { networks: [{ allocate_network: 'none' }] }
  const groups = ports.some(({ id }) => builder.has(id)) ? [] : groupsOf(builder, first)
  return { networks: ports.map((port) => interfaceOf(builder, port)), security_groups: groups }
}

function describeServer(builder: TemplateBuilder, server: JsonObject): void {
  const image = textOf(objectIn(server.image).id)
  const flavor = objectIn(server.flavor)
  const flavorName = textOf(flavor.original_name ?? flavor.id)
  const volumes = attachedVolumes(builder, server)
  const boot = image ? undefined : volumes.shift()
  const group = builder.included('server_groups').find(({ members }) => textsIn(members).includes(idOf(server)))
  const mapping = {
    volume_id: builder.reference(boot?.id, 'boot volume'),
    boot_index: 0,
    ...pick(boot ?? {}, 'delete_on_termination'),
  }
  builder.describe(server, 'OS::Nova::Server', {
    ...pick(server, 'name'),
    flavor: builder.parameter('flavor', flavorName),
    image: image ? builder.parameter('image', image) : undefined,
    block_device_mapping_v2: boot && [mapping],
    key_name: server.key_name ? builder.parameter('key name', textOf(server.key_name)) : undefined,
    availability_zone: server['OS-EXT-AZ:availability_zone'] || undefined,
    config_drive: textOf(server.config_drive).toLowerCase() === 'true' || undefined,
    scheduler_hints: group && { group: builder.reference(group.id, 'server group') },
    ...networking(builder, server),
    ...pick(server, 'metadata', 'tags'),
    user_data_format: 'RAW',
  })
  // Nova names devices in the order in which they are attached.
  let dependsOn: string[] = []
  for (const { id } of volumes.filter((volume) => builder.has(volume.id))) {
    const properties = {
      instance_uuid: builder.reference(server.id, 'server'),
      volume_id: builder.reference(id, 'volume'),
    }
    const type = 'OS::Cinder::VolumeAttachment'
    dependsOn = [
      builder.addUnreferenced(`${builder.nameOf(server.id)}_${builder.nameOf(id)}`, textOf(id), {
        type,
        properties,
        dependsOn,
      }),
    ]
  }
}

function describeServerGroup(builder: TemplateBuilder, group: JsonObject): void {
  const policies = group.policy ? [group.policy] : group.policies
  builder.describe(group, 'OS::Nova::ServerGroup', { ...pick(group, 'name', 'rules'), policies })
}

export function describeServers(builder: TemplateBuilder): void {
  for (const volume of builder.included('volumes')) describeVolume(builder, volume)
  for (const group of builder.included('server_groups')) describeServerGroup(builder, group)
  for (const server of builder.included('servers')) describeServer(builder, server)
}
