import { z } from 'zod'
import { type JsonObject, toPlain } from '../../../hot/value/plain.ts'
import type { RequestOptions } from '../../cloud/cloud.ts'
import { markMetadata } from '../../common/marker.ts'
import { nova, requireMicroversion } from '../../clients/nova.ts'
import { serialise } from '../../common/metadata.ts'
import { bootNetworking } from './networks.ts'
import type { BlockDeviceMapping, ServerContext } from './schema.ts'
import { MUTABLE_DELETE_ON_TERMINATION } from '../../clients/attachments.ts'
import { encodedUserData } from './user-data.ts'

/** Leaves room for `.novalocal` in a 63-character host name. */
const LONGEST_DEFAULT_NAME = 53

export function serverName({ properties, physicalName }: ServerContext): string {
  if (properties.name) return properties.name
  if (physicalName.length <= LONGEST_DEFAULT_NAME) return physicalName
  return `${physicalName.slice(0, 2)}-${physicalName.slice(3 - LONGEST_DEFAULT_NAME)}`
}

function mappingSource(mapping: BlockDeviceMapping): JsonObject {
  const sources = { volume: mapping.volume_id, snapshot: mapping.snapshot_id, image: mapping.image }
  const [type, uuid] = Object.entries(sources).find(([, id]) => id) ?? []
  if (uuid) return { source_type: type, uuid, destination_type: 'volume' }
  const local = { source_type: 'blank', destination_type: 'local' }
  if (mapping.swap_size) return { ...local, guest_format: 'swap', volume_size: mapping.swap_size }
  return { ...local, guest_format: mapping.ephemeral_format, volume_size: mapping.ephemeral_size }
}

function mappingBody(mapping: BlockDeviceMapping): JsonObject {
  const source = mappingSource(mapping)
  const local = source['destination_type'] === 'local'
  return {
    ...source,
    boot_index: mapping.boot_index ?? (local ? -1 : 0),
    delete_on_termination: mapping.delete_on_termination ?? local,
    volume_size: mapping.volume_size || source['volume_size'],
    volume_type: mapping.volume_type || undefined,
    device_name: mapping.device_name || undefined,
    device_type: mapping.device_type,
    disk_bus: mapping.disk_bus,
  }
}

async function blockDevices(context: ServerContext): Promise<JsonObject> {
  const { properties } = context
  const changeable = await nova(context).supports(MUTABLE_DELETE_ON_TERMINATION)
  const deferDeleteFlag = <T extends Pick<BlockDeviceMapping, 'volume_id'>>(mapping: T): T =>
    changeable && mapping.volume_id ? { ...mapping, delete_on_termination: false } : mapping
  const legacy = (properties.block_device_mapping ?? []).map(deferDeleteFlag).map((mapping) => ({
    device_name: mapping.device_name,
    ...(mapping.snapshot_id ? { snapshot_id: mapping.snapshot_id } : { volume_id: mapping.volume_id }),
    volume_size: mapping.volume_size || undefined,
    delete_on_termination: mapping.delete_on_termination,
  }))
  if (legacy.length > 0) return { block_device_mapping: legacy }
  const current = (properties.block_device_mapping_v2 ?? []).map(deferDeleteFlag).map(mappingBody)
  if (current.length === 0) return {}
  // Once any device is listed, Nova wants the root disk listed too.
  const root = { source_type: 'image', uuid: properties.image, destination_type: 'local', boot_index: 0 }
  return {
    block_device_mapping_v2: [...(properties.image ? [{ ...root, delete_on_termination: true }] : []), ...current],
  }
}

/** File injection left the API in 2.57, but every cloud still answers to 2.56. */
export async function personality(context: ServerContext): Promise<{ body: JsonObject; options: RequestOptions }> {
  const files = Object.entries(serialise(context.properties.personality))
  if (files.length === 0) return { body: {}, options: {} }
  return {
    body: { personality: files.map(([path, text]) => ({ path, contents: Buffer.from(text).toString('base64') })) },
    options: (await nova(context).supports('2.57')) ? { microversion: '2.56' } : {},
  }
}

async function requireFeatures(context: ServerContext): Promise<void> {
  const { tags, networks = [], block_device_mapping_v2: mappings = [] } = context.properties
  const api = nova(context)
  if (tags?.length) await requireMicroversion(api, '2.26', 'tags')
  if (networks.some((entry) => entry.allocate_network)) await requireMicroversion(api, '2.37', 'networks')
  if (networks.some((entry) => entry.tag)) await requireMicroversion(api, '2.42', 'networks')
  if (mappings.some((entry) => entry.volume_type)) await requireMicroversion(api, '2.67', 'block_device_mapping_v2')
}

export async function boot(context: ServerContext): Promise<string> {
  const { properties } = context
  await requireFeatures(context)
  const userData = encodedUserData(context)
  const files = await personality(context)
  const server = {
    name: serverName(context),
    imageRef: properties.image ?? '',
    flavorRef: properties.flavor,
    metadata: markMetadata(serialise(properties.metadata), context.marker),
    tags: properties.tags?.length && (await nova(context).supports('2.52')) ? properties.tags : undefined,
    user_data: userData,
    key_name: properties.key_name || undefined,
    adminPass: properties.admin_pass || undefined,
    availability_zone: properties.availability_zone || undefined,
    config_drive: properties.config_drive,
    'OS-DCF:diskConfig': properties.diskConfig,
    ...(await bootNetworking(context)),
    ...(await blockDevices(context)),
    ...files.body,
  }
  const hints = properties.scheduler_hints?.size ? toPlain(properties.scheduler_hints) : undefined
  const response = await nova(context).post(['servers'], { server, 'os:scheduler_hints': hints }, files.options)
  return z.object({ id: z.string() }).parse(response['server']).id
}
