import { isEmpty } from '../../engine/resource/coerce.ts'
import { boolean, list, listOf, type Properties, record, reference, string } from '../../engine/resource/schema.ts'
import { str, toInt } from '../../hot/value/python.ts'
import { isDict, type Value } from '../../hot/value/value.ts'
import { objectType } from '../common/define.ts'
import { server } from '../nova/server/server.ts'
import { problemIf } from '../common/property-rules.ts'
import {
  asMap,
  bootProperties,
  mappingProblems,
  NO_EQUIVALENT,
  type Pairs,
  pairs,
  asStrings,
} from './common/common-properties.ts'
import { aliasType } from '../alias/alias-type.ts'

const properties = {
  ImageId: reference('glance.image', 'The image to boot from.').required(),
  InstanceType: reference('nova.flavor', 'The flavor. A change resizes the instance.').required().updatable(),
  AvailabilityZone: string('The zone to run in.'),
  ...bootProperties,
  SecurityGroups: list('Names or ids of security groups.'),
  SecurityGroupIds: list('More security groups.'),
  NetworkInterfaces: list('Ids of ports, or maps with `NetworkInterfaceId` and `DeviceIndex`.').updatable(),
  SubnetId: string('The subnet to make a port on, if there are no `NetworkInterfaces`.')
    .resolves('neutron.subnet')
    .updatable(),
  Tags: pairs("Become the server's metadata.").updatable(),
  Volumes: listOf(
    'Existing volumes to attach.',
    record('One volume.', {
      Device: string('The device in the guest. The hypervisor may choose another.').required(),
      VolumeId: reference('cinder.volume', 'The volume.').required(),
    }),
  ).default([]),
  DisableApiTermination: string('Protects it from deletion.').unsupported(NO_EQUIVALENT),
  Monitoring: boolean('Detailed CloudWatch metrics.').unsupported(NO_EQUIVALENT),
  PlacementGroupName: string('A placement group.').unsupported('Use NovaSchedulerHints with the key "group".'),
  PrivateIpAddress: string('Its address.').unsupported('Set the address on an AWS::EC2::NetworkInterface.'),
  SourceDestCheck: boolean('Anti-spoofing.').unsupported(NO_EQUIVALENT),
  Tenancy: string('Whether it has a host to itself.').oneOf('dedicated', 'default').unsupported(NO_EQUIVALENT),
}
type InstanceProperties = Properties<typeof properties>

/** Undefined for an entry of the wrong shape. */
function readInterface(entry: Value, position: number): { port: string; index: number } | undefined {
  if (typeof entry === 'string') return { port: entry, index: position }
  if (!isDict(entry)) return undefined
  const [port, index] = [entry.get('NetworkInterfaceId'), toInt(entry.get('DeviceIndex') ?? null)]
  return port && index !== undefined ? { port: str(port), index: Number(index) } : undefined
}

function networks({ NetworkInterfaces = [], SubnetId }: InstanceProperties): object[] | undefined {
  if (NetworkInterfaces.length === 0) return SubnetId ? [{ subnet: SubnetId }] : undefined
  return NetworkInterfaces.flatMap((entry, position) => readInterface(entry, position) ?? [])
    .toSorted((a, b) => a.index - b.index)
    .map(({ port }) => ({ port }))
}

function hints(given: Pairs = []): Map<string, string | string[]> {
  const byKey = [...Map.groupBy(given, ({ Key }) => Key)]
  return new Map(
    byKey.map(([key, all]) => [key, all.length > 1 ? all.map(({ Value }) => Value) : (all[0]?.Value ?? '')]),
  )
}

function devices({ BlockDeviceMappings = [], Volumes }: InstanceProperties): object[] {
  return [
    ...BlockDeviceMappings.map(({ DeviceName, Ebs }) => ({
      device_name: DeviceName,
      snapshot_id: Ebs?.SnapshotId,
      volume_size: Ebs?.VolumeSize || undefined,
      delete_on_termination: Ebs?.DeleteOnTermination,
    })),
    ...Volumes.map(({ Device, VolumeId }) => ({
      device_name: Device,
      volume_id: VolumeId,
      delete_on_termination: false,
    })),
  ]
}

const native = aliasType<typeof properties>(server, {
  toNative: (given) => ({
    image: given.ImageId,
    flavor: given.InstanceType,
    key_name: given.KeyName,
    availability_zone: given.AvailabilityZone,
    user_data: given.UserData,
    security_groups: [...asStrings(given.SecurityGroups), ...asStrings(given.SecurityGroupIds)],
    networks: networks(given),
    metadata: asMap(given.Tags),
    scheduler_hints: hints(given.NovaSchedulerHints),
    block_device_mapping: devices(given),
  }),
  origins: {
    image: ['ImageId'],
    flavor: ['InstanceType'],
    networks: ['NetworkInterfaces', 'SubnetId'],
    metadata: ['Tags'],
  },
})

export const instance = objectType({
  name: 'AWS::EC2::Instance',
  summary: 'A Nova server.',
  properties,
  attributes: {
    AvailabilityZone: 'The zone that it runs in.',
    PrivateIp: 'Its first address, or `0.0.0.0` if it has none.',
    PublicIp: 'The same address, as in Heat.',
    PrivateDnsName: 'The same address, as in Heat.',
    PublicDnsName: 'The same address, as in Heat.',
  },
  validate: ({ NetworkInterfaces = [], ...given }, terms) => [
    ...mappingProblems(terms),
    ...problemIf(
      given.BlockDeviceMappings?.some(({ Ebs }) => Ebs?.VolumeSize && toInt(Ebs.VolumeSize) === undefined),
      'BlockDeviceMappings',
      'VolumeSize must be a whole number of GiB',
    ),
    ...problemIf(
      NetworkInterfaces.some((entry, position) => !readInterface(entry, position)),
      'NetworkInterfaces',
      'each item must be the id of a port, or a map with NetworkInterfaceId and a number as DeviceIndex',
    ),
    ...problemIf(
      ['SecurityGroups', 'SecurityGroupIds'].some((name) => !isEmpty(terms.get(name))) && NetworkInterfaces.length > 0,
      'NetworkInterfaces',
      'security groups cannot be combined with NetworkInterfaces; set GroupSet on the interface',
    ),
  ],
  ...native,
  async attribute(context, name, shown) {
    if (name === 'AvailabilityZone') return shown.get('OS-EXT-AZ:availability_zone') || null
    return (await native.attribute(context, 'first_address', shown, [])) || '0.0.0.0'
  },
})
