import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { createVolume } from '../cinder/volumes.ts'
import { findImage } from '../glance.ts'
import { findGroup } from '../neutron/find.ts'
import { type ApiCall, owns, parse, Refusal, refuse } from '../service.ts'
import { timestamp } from '../simulation.ts'
import { connect, requireReservable, reserve } from './disks.ts'
import { fitsTheHost, NO_VALID_HOST, requireFlavor } from './flavors.ts'
import {
  automaticInterfaces,
  checkInterface,
  type Interface,
  interfaceShape,
  plug,
  portsOf,
  unplug,
} from './interfaces.ts'
import { findKeyPair } from './key-pairs.ts'
import { runTask } from './rows.ts'
import { type Server } from '../tables/nova.ts'
import { requireServerGroup } from './server-groups.ts'

export const nameShape = z.string().min(1).max(255)
export const metadataShape = z.record(z.string().regex(/^[\w:. -]{1,255}$/), z.string().max(255))
export const tagsShape = z.array(z.string().regex(/^[^,/]{1,60}$/)).max(50)
export const userDataShape = z.base64().max(65535)

const mappingShape = z.object({
  source_type: z.enum(['volume', 'snapshot', 'image', 'blank']),
  destination_type: z.enum(['volume', 'local']).default('volume'),
  uuid: z.string().optional(),
  boot_index: z.coerce.number().optional(),
  volume_size: z.coerce.number().optional(),
  device_name: z.string().optional(),
  disk_bus: z.enum(['fdc', 'ide', 'sata', 'scsi', 'usb', 'virtio', 'xen', 'lxc', 'uml']).optional(),
  delete_on_termination: z.boolean().default(false),
})
type BlockDeviceMapping = z.infer<typeof mappingShape>

const legacyMapping = mappingShape
  .pick({ volume_size: true, device_name: true, delete_on_termination: true })
  .extend({ volume_id: z.string().optional(), snapshot_id: z.string().optional() })
  .transform(({ volume_id, snapshot_id, ...rest }): BlockDeviceMapping => {
    const source = { source_type: snapshot_id ? 'snapshot' : 'volume', uuid: snapshot_id ?? volume_id } as const
    return { ...rest, ...source, destination_type: 'volume', boot_index: rest.device_name?.endsWith('da') ? 0 : -1 }
  })

const serverShape = z.strictObject({
  name: nameShape,
  description: z.string().nullable().default(null),
  flavorRef: z.coerce.string(),
  imageRef: z.string().default(''),
  metadata: metadataShape.default({}),
  tags: tagsShape.optional(),
  user_data: userDataShape.optional(),
  key_name: z.string().optional(),
  adminPass: z.string().optional(),
  availability_zone: z.string().optional(),
  config_drive: z.boolean().optional(),
  'OS-DCF:diskConfig': z.enum(['AUTO', 'MANUAL']).default('MANUAL'),
  security_groups: z.array(z.object({ name: z.string() })).default([]),
  networks: z.union([z.array(interfaceShape), z.enum(['auto', 'none'])]).optional(),
  block_device_mapping: z.array(legacyMapping).default([]),
  block_device_mapping_v2: z.array(mappingShape).default([]),
  personality: z.array(z.object({ path: z.string(), contents: z.base64() })).optional(),
})
type BootRequest = z.infer<typeof serverShape>

const requestShape = z.object({
  server: serverShape,
  'os:scheduler_hints': z.object({ group: z.string().optional() }).optional(),
})

export function requireBootImage(call: ApiCall, id: string): void {
  if (findImage(call, id)?.status !== 'active') refuse(400, `Image ${id} could not be found.`)
}

function checkMicroversion({ minor }: ApiCall, { networks, tags, personality }: BootRequest): void {
  const unexpected = (field: string): never =>
    refuse(400, `Additional properties are not allowed ('${field}' was unexpected)`)
  if (minor >= 37 && !networks)
    refuse(400, "Invalid input for field/attribute server. 'networks' is a required property")
  if (minor < 37 && typeof networks === 'string')
    refuse(400, `Invalid input for field/attribute networks. Value: ${networks}.`)
  if (minor < 52 && tags) unexpected('tags')
  if (minor >= 57 && personality) unexpected('personality')
}

function checkReferences(call: ApiCall, { imageRef, key_name, availability_zone, security_groups }: BootRequest): void {
  const { simulation, who } = call
  if (imageRef) requireBootImage(call, imageRef)
  if (key_name && !findKeyPair(call, who.userId, key_name)) refuse(400, 'Invalid key_name provided.')
  if (availability_zone && availability_zone !== 'nova') refuse(400, 'The requested availability zone is not available')
  for (const { name } of security_groups) if (!findGroup(call, name)) refuse(400, `Security group ${name} not found.`)
  const [used, limit] = [
    simulation.nova.servers.count('project_id', who.projectId),
    simulation.quota(who.projectId, 'instances'),
  ]
  if (used < limit) return
  if (!simulation.newer)
    refuse(403, `Quota exceeded for instances: Requested 1, but already used ${used} of ${limit} instances`)
  // These are the words of unified limits.
  const over = `Resource servers is over limit of ${limit} due to current usage ${used} and delta 1`
  refuse(403, `Project ${who.projectId} is over a limit for [${over}]`)
}

function checkMapping(call: ApiCall, { source_type, uuid, boot_index, volume_size }: BlockDeviceMapping): void {
  if (source_type === 'image' && !volume_size) {
    refuse(
      400,
      "Block Device Mapping is Invalid: Images with destination_type 'volume' need to have a non-zero size specified",
    )
  }
  if (source_type !== 'volume') return
  const volume = call.simulation.cinder.volumes.get(uuid)
  if (!volume || !owns(call, volume)) refuse(400, `Block Device Mapping is Invalid: failed to get volume ${uuid}.`)
  if (boot_index === 0 && !volume.bootable) refuse(400, `Block Device ${uuid} is not bootable.`)
  requireReservable(volume)
}

function addDisk(call: ApiCall, server: Server, mapping: BlockDeviceMapping): void {
  const { source_type: type, uuid, volume_size: size, device_name: device, delete_on_termination } = mapping
  const source = type === 'image' ? { imageRef: uuid } : type === 'snapshot' ? { snapshot_id: uuid } : {}
  const volume = call.simulation.cinder.volumes.get(uuid) ?? createVolume(call, { name: '', size, ...source })
  reserve(server, volume, { device, delete_on_termination, tag: null, root: mapping.boot_index === 0 })
}

/** There is one host, so hard anti-affinity has room for one member unless its rule says more. */
function findsHost({ simulation }: ApiCall, server: Server): boolean {
  const group = simulation.nova.serverGroups.get(server.group)
  if (group?.policy !== 'anti-affinity') return fitsTheHost(server.flavor)
  const placed = simulation.nova.servers.where('group', group.id).filter((member) => member.launched)
  return fitsTheHost(server.flavor) && placed.length < (group.rules.max_server_per_host ?? 1)
}

/** A server that finds no host never touches its ports, but its volumes stay reserved until it is deleted. */
function build(
  call: ApiCall,
  server: Server,
  given: BootRequest,
  interfaces: readonly Interface[],
  disks: readonly BlockDeviceMapping[],
): void {
  try {
    if (!findsHost(call, server)) refuse(500, NO_VALID_HOST)
    const groups = given.security_groups.map(({ name }) => name)
    for (const wanted of interfaces) plug(call, server, wanted, groups)
    for (const mapping of disks) if (mapping.source_type !== 'volume') addDisk(call, server, mapping)
    for (const id of server.disks.keys()) connect(call, server, id)
    Object.assign(server, { status: 'ACTIVE', launched: true })
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    for (const port of portsOf(call, server)) unplug(call, server, port)
    const message = error.status === 500 ? error.message : `Build of instance ${server.id} aborted: ${error.message}`
    server.status = 'ERROR'
    call.simulation.explain(() => (server.fault = { code: 500, message, created: timestamp() }))
  }
}

export function boot(call: ApiCall): Server {
  const { simulation, who } = call
  const { server: given, 'os:scheduler_hints': hints } = parse(requestShape, call.body)
  checkMicroversion(call, given)
  const flavor = requireFlavor(given.flavorRef, 400)
  const disks = [...given.block_device_mapping, ...given.block_device_mapping_v2].filter(
    (mapping) => mapping.destination_type === 'volume',
  )
  const fromVolume = disks.some((mapping) => mapping.boot_index === 0)
  if (!given.imageRef && !fromVolume) refuse(400, 'Missing imageRef attribute')
  const { networks = 'auto' } = given
  const interfaces = networks === 'auto' ? automaticInterfaces(call) : networks === 'none' ? [] : networks
  for (const wanted of interfaces) checkInterface(call, wanted)
  for (const mapping of disks) checkMapping(call, mapping)
  checkReferences(call, given)
  const server: Server = {
    id: randomUUID(),
    project_id: who.projectId,
    user_id: who.userId,
    created: timestamp(),
    name: given.name,
    description: given.description,
    key_name: given.key_name ?? null,
    group: hints?.group ? requireServerGroup(call, hints.group, 400).id : null,
    diskConfig: given['OS-DCF:diskConfig'],
    status: 'BUILD',
    task: null,
    launched: false,
    flavor,
    imageId: fromVolume ? '' : given.imageRef,
    metadata: given.metadata,
    tags: given.tags ?? [],
    interfaces: new Map(),
    disks: new Map(),
    actions: [],
  }
  for (const mapping of disks) if (mapping.source_type === 'volume') addDisk(call, server, mapping)
  runTask(call, server, 'create', () => build(call, server, given, interfaces, disks), simulation.timing.bootMillis)
  return simulation.nova.servers.add(server)
}
