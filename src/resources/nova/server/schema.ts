import type { ResourceContext } from '../../../engine/resource/context.ts'
import {
  type Attributes,
  boolean,
  integer,
  list,
  listOf,
  map,
  type Properties,
  record,
  reference,
  string,
} from '../../../engine/resource/schema.ts'
import type { Cloud } from '../../cloud/cloud.ts'
import { transportProperties } from '../../common/agent-metadata.ts'
import { extraPortProperties } from '../../clients/neutron/port-schema.ts'

export const networkEntry = {
  uuid: string('The old name of `network`.').custom('neutron.network').renamedTo('network'),
  network: reference('neutron.network', 'The network to make a port on.'),
  allocate_network: string('`none` for no interface, or `auto` to let Nova choose. It stands alone.')
    .oneOf('none', 'auto')
    .updatable(),
  fixed_ip: string('The address of the new port.').custom('ip_addr'),
  port: reference('neutron.port', 'An existing port to attach.'),
  port_extra_properties: record(
    'Settings of the new port; they do not apply to `port`. A change keeps the port, unless it asks for another `mac_address`.',
    extraPortProperties,
  ),
  subnet: string('The subnet to make a port on.').resolves('neutron.subnet'),
  floating_ip: string(
    'The id of a floating IP to point at this interface. Needs `port`, `subnet` or `port_extra_properties`.',
  ),
  tag: string("A label for the interface in the guest's device metadata."),
}

const legacyMapping = {
  device_name: string('The device in the guest; `vda` is the one to boot from.').required(),
  volume_id: string('The volume to attach.').custom('cinder.volume'),
  snapshot_id: string('The snapshot to make a volume from.').custom('cinder.snapshot'),
  volume_size: integer('The size of a new volume, in GiB.'),
  delete_on_termination: boolean('Whether the volume is deleted with the server.'),
}

const mapping = {
  ...legacyMapping,
  device_name: string('The device in the guest. The hypervisor may choose another.'),
  image: reference('glance.image', 'The image to make a volume from.'),
  image_id: string('The old name of `image`.').custom('glance.image').renamedTo('image'),
  swap_size: integer('The size of a local swap disk, in MiB.'),
  ephemeral_size: integer('The size of a local scratch disk, in GiB.').range({ min: 1 }),
  ephemeral_format: string('The file system of a local scratch disk.').oneOf('ext2', 'ext3', 'ext4', 'xfs', 'ntfs'),
  device_type: string('What the guest sees.').oneOf('cdrom', 'disk'),
  disk_bus: string('The bus that the device is on.').oneOf('ide', 'lame_bus', 'sata', 'scsi', 'usb', 'virtio'),
  boot_index: integer('Its place in the boot order: 0 by default for a volume, and -1 for a disk that never boots.'),
  volume_type: string('The type of a volume made from an image or a snapshot.').custom('cinder.vtype'),
}

export const serverProperties = {
  name: string('Defaults to a name made from the stack and the resource.').updatable(),
  image: reference('glance.image', 'The image to boot from, unless a volume is mapped for that.').updatable(),
  image_update_policy: string('What a new image does to the server.')
    .oneOf('REBUILD', 'REPLACE', 'REBUILD_PRESERVE_EPHEMERAL')
    .default('REBUILD')
    .updatable(),
  flavor: reference('nova.flavor', 'The size of the server.').required().updatable(),
  flavor_update_policy: string('What a new flavor does to the server.')
    .oneOf('RESIZE', 'REPLACE')
    .default('RESIZE')
    .updatable(),
  block_device_mapping: listOf('Volumes to boot with, in the older form.', record('One volume.', legacyMapping)),
  block_device_mapping_v2: listOf('Volumes and local disks to boot with.', record('One device.', mapping)),
  key_name: string('The key pair whose public key the guest gets.').custom('nova.keypair'),
  admin_user: string('Has no effect, as in Heat: the image decides the default user.').hidden(),
  admin_pass: string("The guest administrator's password.").secret().updatable(),
  availability_zone: string('The zone to run in.'),
  security_groups: list(
    'Names or ids of groups for the ports that the server makes, apart from those without port security.',
  ).default([]),
  networks: listOf(
    "The interfaces, in order. By default, one on the project's only network.",
    record('One interface.', networkEntry),
  ).updatable(),
  scheduler_hints: map('Hints for the scheduler, such as `group`.'),
  metadata: map(
    'Keys and values that the guest can read. A value that is not a string becomes JSON. Keys that others add stay.',
  )
    .default({})
    .updatable(),
  tags: listOf('Labels to find the server by. Tags that others add stay.', string('One label.')).updatable(),
  user_data: string('What the guest runs on first boot, or the id of a software config.').default('').updatable(),
  user_data_format: string(
    '`RAW` passes `user_data` as it is; `HEAT_CFNTOOLS` wraps it for cloud-init and cfn-init; `SOFTWARE_CONFIG` sets the guest up for deployments.',
  )
    .oneOf('HEAT_CFNTOOLS', 'RAW', 'SOFTWARE_CONFIG')
    .default('HEAT_CFNTOOLS'),
  user_data_update_policy: string('What new user data does to the server.')
    .oneOf('REPLACE', 'IGNORE', 'REBUILD')
    .default('REPLACE')
    .updatable(),
  ...transportProperties,
  reservation_id: string('A reservation to join.').unsupported('Nova chooses reservation ids itself; remove it.'),
  config_drive: boolean('Whether the guest also gets its metadata on a disk.'),
  diskConfig: string('Whether Nova grows the root partition to fill the disk.').oneOf('AUTO', 'MANUAL'),
  personality: map('Files to put in the guest: contents by path.').default({}).deprecated(),
}

export const serverAttributes: Attributes = {
  name: "The server's name.",
  addresses: 'Each address with its port, subnets and network, by network name and by network id.',
  networks: 'Lists of addresses, by network name and by network id.',
  first_address: { description: 'One of its addresses.', support: 'HIDDEN' },
  instance_name: "The hypervisor's name for it, which only administrators see.",
  accessIPv4: { description: 'The IPv4 address that was set for reaching it.', support: 'DEPRECATED' },
  accessIPv6: { description: 'The IPv6 address that was set for reaching it.', support: 'DEPRECATED' },
  console_urls: { description: 'A short-lived, secret URL for each kind of console, such as `novnc`.', live: true },
  tags: 'Its labels.',
  os_collect_config: "The settings of the guest's os-collect-config agent.",
}

export type ServerSchema = typeof serverProperties
export type ServerProperties = Properties<ServerSchema>
export type ServerContext = ResourceContext<Cloud, ServerSchema>
export type NetworkEntry = Properties<typeof networkEntry>
export type BlockDeviceMapping = Properties<typeof mapping>
