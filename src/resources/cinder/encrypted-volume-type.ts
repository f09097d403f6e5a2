import { Failure } from '../../engine/model/failure.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import { integer, reference, string } from '../../engine/resource/schema.ts'
import type { JsonObject } from '../../hot/value/plain.ts'
import { cinder } from '../clients/cinder.ts'
import type { Cloud, UrlPath } from '../cloud/cloud.ts'
import { objectType } from '../common/define.ts'
import { healthFrom } from '../common/health.ts'
import { templateView } from '../common/shown.ts'
import { differencesByProperty } from '../rest/comparison.ts'
import { deleteWhenUnused } from '../rest/delete.ts'
import { requestBody } from '../rest/request-body.ts'
import { volumesOfType } from './volume-type.ts'

const properties = {
  volume_type: reference('cinder.vtype', 'The type to encrypt. It must have no volumes yet.').required().sentAs(false),
  provider: string('The format, such as `luks`.').required().updatable(),
  control_location: string('Whether Nova or Cinder encrypts.')
    .oneOf('front-end', 'back-end')
    .default('front-end')
    .updatable(),
  cipher: string('The cipher.').oneOf('aes-xts-plain64', 'aes-cbc-essiv').updatable(),
  key_size: integer('The size of a key, in bits.').updatable(),
}
type EncryptionContext = ResourceContext<Cloud, typeof properties>

/** A volume type has at most one encryption, so the type's id is the resource's. */
function pathOf(context: EncryptionContext): UrlPath {
  return ['types', context.id || context.properties.volume_type, 'encryption']
}

async function read(context: EncryptionContext): Promise<JsonObject | undefined> {
  const live = await cinder(context).find(pathOf(context))
  return live?.encryption_id ? live : undefined
}

export const encryptedVolumeType = objectType({
  name: 'OS::Cinder::EncryptedVolumeType',
  summary: 'Encrypts the volumes of a volume type. For administrators.',
  holdsData: false,
  properties,
  attributes: {},
  exclusives: ({ volume_type }) => [{ key: `encryption:${volume_type}` }],

  async prepare(context) {
    if (!(await read(context))) return {}
    throw new Failure('InUse', `Volume type ${context.properties.volume_type} is encrypted already.`, {
      hint: 'Remove its encryption, or adopt it with the id of the volume type.',
    })
  },
  async create(context) {
    await cinder(context).post(pathOf(context), { encryption: requestBody(properties, context.properties) })
    return context.properties.volume_type
  },
  find: async (context) => ((await read(context)) ? [context.properties.volume_type] : []),
  recover: async (context) => ((await read(context)) ? context.properties.volume_type : undefined),

  async update(context) {
    const encryption = { cipher: null, key_size: null, ...requestBody(properties, context.properties) }
    await cinder(context).put([...pathOf(context), 'provider'], { encryption })
  },
  async delete(context) {
    if (!(await read(context))) return
    await deleteWhenUnused(context, {
      what: `the encryption of volume type ${context.id}`,
      request: () => cinder(context).delete([...pathOf(context), 'provider']),
      inUseStatuses: [400],
      blockers: () => volumesOfType(context),
    })
  },

  read: async (context) => templateView(await read(context)),
  async check(context) {
    const live = await read(context)
    if (!live) return { kind: 'missing' }
    return healthFrom(differencesByProperty(requestBody(properties, context.properties), live))
  },
})
